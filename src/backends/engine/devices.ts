// The devices that the engine has put in a container, and its rules for those that the workload may make.
import { at, listOf, textOf, wordsOf } from '../../base/json.ts';
import type { Description } from '../backend.ts';
import type { Inspection } from './access.ts';

/** Podman lists no rule, and no device whose node lies outside the host's /dev. But it keeps the line that it was given. */
function asked({ Config }: Inspection, flag: string): string[] {
  const words = wordsOf(Config.CreateCommand ?? null);
  return words.flatMap((word, index) => {
    if (word.startsWith(`${flag}=`)) return word.slice(flag.length + 1);
    return words[index - 1] === flag ? word : [];
  });
}

export function devicesOf(container: Inspection): NonNullable<Description['devices']> {
  const { Devices = null, DeviceCgroupRules = null } = container.HostConfig;
  const paths = [
    ...listOf(Devices).map((device) => textOf(at(device, 'PathInContainer'))),
    ...asked(container, '--device').flatMap((value) => value.split(':').findLast((part) => part.startsWith('/')) ?? []),
  ];
  const rules = [...listOf(DeviceCgroupRules).map(textOf), ...asked(container, '--device-cgroup-rule')];
  return { paths: [...new Set(paths)], rules: [...new Set(rules)] };
}
