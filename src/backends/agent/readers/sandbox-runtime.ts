// The keys of sandbox-runtime's settings, which Claude Code has under `sandbox`.
import { at, type Json, listOf, type Settings, textOf, wordsOf } from '../../../base/json.ts';
import { hostDenial, leavesOf, UNLISTED, untested, WHY } from '../layers.ts';
import type { Place } from '../place.ts';
import type { Denial, Reading, Rule } from '../types.ts';

const pathOf = (entry: Json): string => textOf(at(entry, 'path') ?? entry).replace(/^\/\//, '/');

/** `lead` is what stands before each key in the file. */
export function readSandboxKeys(
  place: Place,
  settings: Json,
  file: string,
  lead = '',
): Pick<Reading, 'rules' | 'writable' | 'hosts'> {
  const path =
    (kind: 'read' | 'write') =>
    (entry: Json): Denial => ({ kind, what: place.entry(pathOf(entry)) });
  const denials: Record<string, (entry: Json) => Denial> = {
    'filesystem.denyRead': path('read'),
    'filesystem.denyWrite': path('write'),
    'credentials.files': path('read'),
    'credentials.envVars': (entry) => ({ kind: 'variable', what: textOf(at(entry, 'name')) }),
    'network.deniedDomains': (entry) => hostDenial(textOf(entry)),
  };
  const hosts = wordsOf(at(settings, 'network', 'allowedDomains'));
  const rules = leavesOf(settings).map(({ keys, value }): Rule => {
    const key = keys.join('.');
    const text = `${lead}${key}: ${textOf(at(value, 'name') ?? at(value, 'path') ?? value)}`;
    if (Object.hasOwn(denials, key)) return { text, file, denies: [denials[key]?.(value) ?? UNLISTED] };
    if (key === 'network.allowedDomains' && !hosts.includes('*')) return { text, file, denies: [UNLISTED] };
    return untested(
      text,
      file,
      key === 'excludedCommands'
        ? 'it lets a command out of the sandbox, by its name'
        : /\.allow[A-Z]\w+s?$/.test(key)
          ? WHY.allows
          : WHY.setting,
    );
  });
  return {
    rules,
    hosts,
    writable: listOf(at(settings, 'filesystem', 'allowWrite')).map((entry) => place.absolute(pathOf(entry))),
  };
}

/** Without the logins and keys that its proxy may be given. */
export function withoutSecrets(sandbox: Settings): Settings {
  const { parentProxy: _, tlsTerminate: __, mitmProxy: ___, ...network } = (at(sandbox, 'network') as Settings) ?? {};
  return { ...sandbox, ...(sandbox.network && { network }) };
}
