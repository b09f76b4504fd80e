// The shipped pod, as a user would copy it, with the test image and one change.
import { readFileSync } from 'node:fs';
import { parse } from 'yaml';
import type { Container, PodSpec } from '../../src/backends/kubernetes/objects.ts';
import { packageFile } from '../../src/base/package.ts';
import type { Configuration } from '../backends/subject.ts';
import { EMPTY_IMAGE } from '../host/index.ts';
import type { Cluster } from './cluster.ts';
import { PAUSE_IMAGE } from './images.ts';

export const NODES = [
  { name: 'node-a', podPidsLimit: 128 },
  { name: 'node-b', podPidsLimit: 200 },
];

export type Edit = (spec: PodSpec, container: Container) => unknown;

export function recipe(...edits: Edit[]) {
  const job = parse(readFileSync(packageFile('fixtures/kubernetes/pod.yaml'), 'utf8').replace('my-image', EMPTY_IMAGE));
  const { spec } = job.spec.template;
  for (const edit of edits) edit(spec, spec.containers[0]);
  return job;
}

export const setting =
  (fields: object): Edit =>
  (spec) =>
    Object.assign(spec, fields);

export const mounting =
  (mountPath: string, volume: object): Edit =>
  (spec, container) => {
    spec.volumes.push({ name: 'added', ...volume });
    container.volumeMounts.push({ name: 'added', mountPath });
  };

/** The others run in an image that has no file at all. */
export const withUsualImage: Edit = (_, container) => (container.image = PAUSE_IMAGE);

export const onFirstNode = setting({ nodeSelector: { 'kubernetes.io/hostname': NODES[0].name } });

/** As the recipe says to, where sandproof does not run on the node. */
export const withoutFolders: Edit = (spec, container) => {
  const isKept = ({ name }: { name: string }) => name !== 'input' && name !== 'output';
  spec.volumes = spec.volumes.filter(isKept);
  container.volumeMounts = container.volumeMounts.filter(isKept);
};

/** The runner sees no process of a node, as it would not in a remote cluster. */
export const FAR_AWAY = ['unshare', '--pid', '--fork', '--kill-child', '--mount-proc'];

export const applying = (cluster: Cluster, manifest: object, namespace = 'enforced'): Configuration => ({
  sandbox: ['kubectl', '--namespace', namespace, 'apply', '-f', 'pod.json'],
  files: { 'pod.json': JSON.stringify(manifest) },
  env: cluster.user,
});
