// What harden's patch does to a pod's volumes, as kubectl applies it. No cluster is asked.
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { parseKubectlLine } from '../../src/backends/kubernetes/command-line.ts';
import { podBuilder } from '../../src/workflows/harden/kinds/kubernetes.ts';
import { scratchFolder } from '../support/sandproof.ts';

async function patched(spec: object, edit: object) {
  const pod = { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'job' }, spec };
  const words = 'kubectl apply -f pod.json'.split(' ');
  const builder = podBuilder(parseKubectlLine(words), words, scratchFolder({ 'pod.json': JSON.stringify(pod) }));
  return parse(String((await builder.build([edit], [])).files['manifest.yaml'])).spec;
}

const container = (name: string, ...points: string[]) => ({
  name,
  volumeMounts: points.map((mountPath) => ({ name: 'data', mountPath })),
});

test.each([
  { ephemeral: { volumeClaimTemplate: { spec: { accessModes: ['ReadWriteOnce'] } } } },
  { csi: { driver: 'scratch.example' } },
  { emptyDir: {} },
])('a bound on %j leaves the volume one source', async (source) => {
  const bounded = { name: 'data', emptyDir: { medium: 'Memory', sizeLimit: '32Mi' } };
  const spec = { containers: [container('job', '/data')], volumes: [{ name: 'data', ...source }] };
  expect((await patched(spec, { pod: { volumes: [bounded] } })).volumes).toEqual([bounded]);
});

test.each([
  ['nothing else', { containers: [container('job', '/data')] }, []],
  ['another path', { containers: [container('job', '/data', '/again')] }, ['data']],
  ['a second container', { containers: [container('job', '/data'), container('logs', '/data')] }, ['data']],
  [
    'an init container',
    { containers: [container('job', '/data')], initContainers: [container('fill', '/data')] },
    ['data'],
  ],
])('a hostPath that is unmounted stays only while it is used, by %s', async (_, containers, left) => {
  const volumes = [
    { name: 'data', hostPath: { path: '/srv' } },
    { name: 'spare', emptyDir: {} },
  ];
  const unmount = { container: { volumeMounts: [{ mountPath: '/data', $patch: 'delete' }] } };
  const spec = await patched({ ...containers, volumes }, unmount);
  expect(spec.volumes.map(({ name }) => name)).toEqual([...left, 'spare']);
});
