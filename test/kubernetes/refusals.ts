// A pod that cannot run must say why, well before sandbox.startup is over.
import { expect, test } from 'vitest';
import { sandproof } from '../support/sandproof.ts';
import type { Cluster } from './cluster.ts';
import { applying, type Edit, mounting, recipe, setting } from './recipe.ts';

export function tryRefusals(cluster: Cluster) {
  async function problemWith(edit: Edit, namespace?: string, startup = '20s') {
    const { sandbox: command, files, env } = applying(cluster, recipe(edit), namespace);
    const contract = JSON.stringify({ version: 1, sandbox: { command, startup } });
    const { report, exitCode } = await sandproof(['run'], { files: { ...files, 'sandproof.json': contract }, env });
    expect([exitCode, report.sandbox.started, report.run.leftovers]).toEqual([3, false, []]);
    return report.sandbox.problem;
  }

  test('Kubernetes: a missing image, a refusal, missing rights and an eager Service are each named', async () => {
    const spec = { selector: { app: 'code-runner' }, clusterIP: 'None', publishNotReadyAddresses: true };
    const service = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'peers', namespace: 'unenforced' }, spec };
    await cluster.admin('create -f -', service);
    const problems = await Promise.all([
      problemWith((_, container) => (container.image = '127.0.0.1:1/missing')),
      problemWith(setting({ runtimeClassName: 'gvisor' })),
      problemWith(setting({}), 'default'),
      problemWith(setting({}), 'unenforced'),
    ]).finally(() => cluster.admin('delete -f -', service));
    expect(problems).toEqual([
      expect.stringMatching(/the container job cannot start: (ErrImagePull|ImagePullBackOff)/),
      expect.stringMatching(/did not take the pod: .*RuntimeClass "gvisor" not found/),
      expect.stringMatching(/cannot tell whether a Service would send traffic .*Forbidden/),
      expect.stringContaining('the Service peers publishes pods that are not ready'),
    ]);
  });

  test('Kubernetes: a pod that waits says what for, without the secret that the event quotes', async () => {
    const secret = 'k8s-0f3a9c71-planted';
    const waiting: Edit = (spec, container) => {
      container.env = [{ name: 'API_TOKEN', value: secret }];
      mounting('/keys', { secret: { secretName: `absent-${secret}` } })(spec, container);
    };
    expect(await problemWith(waiting, 'enforced', '12s')).toMatch(/FailedMount: .*"absent-\[redacted\]" not found/);
  });
}
