// A manifest, read before anything starts: its mistakes are the user's, and its placeholders are the launcher's.

import { UsageError } from '../../base/errors.ts';
import { FOLDER_NAMES, type FolderName } from '../../contract/names.ts';
import { expand, limitValues, mentions, placeholderProblems } from '../../contract/placeholders.ts';
import { stringsIn } from '../../contract/template.ts';
import type { Limits, LoadedContract } from '../../contract/types.ts';
import { adapt } from './adapt.ts';
import type { KubectlLine } from './command-line.ts';
import { readManifests } from './manifest.ts';
import { containerIn } from './objects.ts';
import { chooseWorkload, type Workload } from './workload.ts';

export interface Templated {
  loaded: LoadedContract;
  templates: string[];
}

export function workloadIn(line: KubectlLine, cwd: string, here: string): Workload {
  return chooseWorkload(readManifests(expand(line.files, { here }), cwd), line);
}

function checkLimits(words: string[], limits: Limits, title: string): void {
  const set = Object.keys(limitValues(limits)).map((name) => name.replace('limit.', ''));
  // A manifest has many braces that are not ours.
  const [problem] = placeholderProblems(
    words.flatMap((word) => word.match(/\{limit\.\w+\}/g) ?? []),
    'launcher',
    set,
  );
  if (problem) throw new UsageError(`${title}: ${problem}`);
}

function pointOf(name: FolderName, { spec, container }: Workload): string | null {
  const volume = spec.volumes?.find(({ hostPath }) => hostPath?.path === `{${name}}`);
  const mounts = containerIn(spec, container)?.volumeMounts ?? [];
  return mounts.find((mount) => mount.name === volume?.name && !mount.subPath)?.mountPath ?? null;
}

/** The contract with the points at which the pod mounts the run's folders, and the manifest's strings. */
export function readTemplates(line: KubectlLine, cwd: string, loaded: LoadedContract): Templated {
  const workload = line.files.length > 0 ? workloadIn(line, cwd, loaded.folder) : null;
  if (mentions([workload?.namespace ?? line.namespace ?? ''], 'tenant'))
    throw new UsageError('a run stays in one namespace, so its name cannot hold {tenant}');
  const templates = workload ? stringsIn(adapt(workload).template) : [];
  const terms = { ...loaded.contract.contract };
  checkLimits(templates, terms.limits, workload?.title ?? '');
  for (const name of FOLDER_NAMES) {
    terms[name] ??= workload && pointOf(name, workload);
    if (terms[name]?.startsWith('/') && !mentions(templates, name))
      throw new UsageError(
        `the pod has no {${name}}, so that folder cannot be at ${terms[name]}; mount it as a hostPath, or leave out contract.${name}`,
      );
    if (!terms[name] && mentions(stringsIn(workload?.spec.volumes), name))
      throw new UsageError(
        `the tested container does not mount {${name}} as a hostPath; do so, or set contract.${name}`,
      );
  }
  return { loaded: { ...loaded, contract: { ...loaded.contract, contract: terms } }, templates };
}
