import { readdirSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { expectSettled, hardening, laidOut, QUICK } from '../harden/support.ts';
import { longTest } from '../support/long.ts';
import type { Cluster } from './cluster.ts';
import { PAUSE_IMAGE } from './images.ts';
import { mounting, NODES, onFirstNode, recipe, withoutFolders, withUsualImage } from './recipe.ts';

export function tryHardening(cluster: Cluster) {
  test("harden keeps a manifest's other objects, runs a job on a copy, and repeats nothing of a Secret", async () => {
    const top = laidOut({ 'ws/file': '1' });
    const secret = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'login' }, stringData: { word: 'sunshine' } };
    await cluster.admin('create -n enforced -f -', secret);
    onTestFinished(async () => void (await cluster.admin('delete -n enforced secret/login')));
    const policy = {
      apiVersion: 'networking.k8s.io/v1',
      kind: 'NetworkPolicy',
      metadata: { name: 'closed' },
      spec: { podSelector: {} },
    };
    const settings = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { on: 'yes' } };
    const job = recipe(
      onFirstNode,
      withUsualImage,
      withoutFolders,
      mounting('/ws', { hostPath: { path: `${top}/ws` } }),
      (_, container) => {
        container.env = [{ name: 'WORD', valueFrom: { secretKeyRef: { name: 'login', key: 'word' } } }];
        container.securityContext = { ...(container.securityContext as object), allowPrivilegeEscalation: true };
      },
    );
    const documents = [policy, { apiVersion: 'v1', kind: 'List', items: [job, settings] }];
    const files = { 'all.yaml': documents.map((one) => JSON.stringify(one)).join('\n---\n') };
    const [line, options] = ['kubectl -n enforced apply -f all.yaml'.split(' '), { files, env: cluster.user }];

    const failed = await hardening(
      ['echo "refused $WORD" >&2; cat /missing; echo "$WORD" >&2; false'],
      line,
      options,
      QUICK,
    );
    expect([failed.exitCode, failed.said.includes('sunshine')], failed.said).toEqual([1, false]);

    const run = await hardening(['rm /ws/file'], line, options, QUICK);
    expect(readdirSync(`${top}/ws`), run.said).toEqual(['file']);
    const [first, patched, last] = parseAllDocuments(run.read('manifest.yaml')).map((one) => one.toJS());
    expect([first, last]).toEqual([policy, settings]);
    expect(patched.spec.template.spec.containers[0].securityContext.allowPrivilegeEscalation).toBe(false);
    expect(run.read('manifest.yaml')).toContain(`${top}/ws`);
  }, 900_000);

  longTest(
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
