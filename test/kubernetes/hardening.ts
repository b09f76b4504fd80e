import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { expectSettled, hardening } from '../harden/support.ts';
import { LONG } from '../support/long.ts';
import type { Cluster } from './cluster.ts';
import { PAUSE_IMAGE } from './images.ts';
import { NODES } from './recipe.ts';

export function tryHardening(cluster: Cluster) {
  test.runIf(LONG)(
    'harden patches a plain Job, and names what a pod cannot set',
    async () => {
      const spec = {
        restartPolicy: 'Never',
        nodeSelector: { 'kubernetes.io/hostname': NODES[0].name },
        containers: [
          {
            name: 'job',
            image: PAUSE_IMAGE,
            imagePullPolicy: 'Never',
            volumeMounts: [{ name: 'host', mountPath: '/host' }],
          },
        ],
        volumes: [{ name: 'host', hostPath: { path: '/tmp' } }],
      };
      const template = { metadata: { labels: { app: 'code-runner' } }, spec };
      const job = {
        apiVersion: 'batch/v1',
        kind: 'Job',
        metadata: { name: 'plain' },
        spec: { ttlSecondsAfterFinished: 0, template },
      };
      const options = { files: { 'job.json': JSON.stringify(job) }, env: cluster.user };
      const run = await hardening([], ['kubectl', 'apply', '-f', 'job.json'], options);
      const [container] = parse(run.read('manifest.yaml')).spec.template.spec.containers;
      expect(container.securityContext).toMatchObject({
        readOnlyRootFilesystem: true,
        allowPrivilegeEscalation: false,
      });
      expect(container.volumeMounts.map(({ mountPath }) => mountPath)).not.toContain('/host');
      expect(parse(run.read('patch.yaml')).spec.template.spec.automountServiceAccountToken).toBe(false);
      for (const id of ['filesystem.host-read', 'identity.user', 'network.control-socket', 'resources.memory'])
        expect(run.open()).not.toContain(id);
      expect(run.stdout).toMatch(/could not mend here.*resources.inodes.*an emptyDir has no limit on files/s);
      await expectSettled(run);
    },
    1_500_000,
  );
}
