// Kubernetes: a strategic merge patch, and the workload as kubectl patches it.

import { execa } from 'execa';
import { stringify } from 'yaml';
import type { KubectlLine } from '../../../backends/kubernetes/command-line.ts';
import { readManifests } from '../../../backends/kubernetes/manifest.ts';
import { chooseWorkload } from '../../../backends/kubernetes/workload.ts';
import type { PodEdit } from '../../../backends/kubernetes/writing.ts';
import { groupBy } from '../../../base/distinct.ts';
import { UsageError } from '../../../base/errors.ts';
import { at, listOf, type Settings, textOf } from '../../../base/json.ts';
import type { Swap } from '../../../remedies/types.ts';
import { HERE } from '../../../settings/edits.ts';
import { merged } from '../../../settings/yaml-lines.ts';
import { type Builder, type Built, MANIFEST_FILE, PATCH_FILE } from '../kind.ts';
import { volumePatches } from './pod-volumes.ts';

const yaml = (value: unknown): string => stringify(value, { version: '1.1', lineWidth: 0 });

/** The objects of a List, and nothing for an empty document. */
function unlisted(object: unknown): unknown[] {
  const items = at(object, 'items');
  return Array.isArray(items) ? items.flatMap(unlisted) : object === null ? [] : [object];
}

function swapping({ point, path, readOnly, isFolder }: Swap, index: number): PodEdit {
  const name = `sandproof-copy-${index}`;
  const mount = { mountPath: point, name, readOnly, subPath: null, subPathExpr: null };
  return {
    pod: { volumes: [{ name, hostPath: { path, type: isFolder ? 'Directory' : 'File' } }] },
    container: { volumeMounts: [mount] },
  };
}

/** A patch names each mount once, and the last edit has the last word on it. */
function byMountPath(container: Settings): Settings {
  const mounts = groupBy(listOf(at(container, 'volumeMounts')), (mount) => textOf(at(mount, 'mountPath')));
  return mounts.length > 0 ? { ...container, volumeMounts: mounts.map((same) => same.at(-1) ?? null) } : container;
}

export function podBuilder(line: KubectlLine, words: string[], cwd: string): Builder<PodEdit> {
  if (line.files.length === 0)
    throw new UsageError(
      'harden needs the manifest: save it with "kubectl get ... -o yaml", and name it with apply -f',
    );
  const objects = readManifests(line.files, cwd).flatMap(unlisted);
  const { object, place, container } = chooseWorkload(objects, line);
  const options = [
    ...line.connection.map(({ name, value }) => (value === null ? `--${name}` : `--${name}=${value}`)),
    ...(line.namespace ? [`--namespace=${line.namespace}`] : []),
    ...(line.container ? [`--container=${line.container}`] : []),
  ];
  const build: Builder<PodEdit>['build'] = async (changes, swaps): Promise<Built> => {
    const edits = [...changes, ...swaps.map(swapping)];
    if (edits.length === 0) return { command: words, files: {} };
    const own = byMountPath(merged([{ name: container }, ...edits.map((edit) => edit.container ?? {})]));
    const { volumes: added = null, ...pod } = merged(edits.map((edit) => edit.pod ?? {}));
    const mounts = listOf(at(own, 'volumeMounts'));
    const volumes = volumePatches(at(object, ...place, 'spec'), container, listOf(added), mounts);
    const spec = { ...pod, ...(volumes.length > 0 && { volumes }), containers: [own] };
    const patch = place.reduceRight<Settings>((inner, key) => ({ [key]: inner }), { spec });
    const [program = '', ...client] = line.client;
    const patching = [
      ...client,
      'patch',
      '--local',
      '--filename=-',
      '--output=json',
      `--patch=${JSON.stringify(patch)}`,
    ];
    const { stdout, stderr, failed } = await execa(program, patching, {
      input: JSON.stringify(object),
      cwd,
      reject: false,
      timeout: 30_000,
    });
    if (failed) throw new UsageError(`kubectl cannot patch this workload: ${stderr.split('\n')[0]?.slice(0, 300)}`);
    return {
      command: [
        ...line.client,
        ...options,
        words.includes('create') ? 'create' : 'apply',
        '-f',
        `${HERE}${MANIFEST_FILE}`,
      ],
      files: {
        [PATCH_FILE]: yaml(patch),
        [MANIFEST_FILE]: objects.map((one) => yaml(one === object ? JSON.parse(stdout) : one)).join('---\n'),
      },
    };
  };
  return { build };
}
