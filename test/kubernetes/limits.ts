// Limits that end a pod, and refuse it nothing.
import { expect, test } from 'vitest';
import { sandproof } from '../support/sandproof.ts';
import type { Cluster } from './cluster.ts';
import { applying, type Edit, FAR_AWAY, recipe, setting, withoutFolders, withUsualImage } from './recipe.ts';

export function tryLimits(cluster: Cluster) {
  async function resultOf(id: string, document: object, edit: Edit, prefix?: string[]) {
    const { sandbox, files, env } = applying(cluster, recipe(withoutFolders, withUsualImage, edit));
    const contract = JSON.stringify({ version: 1, sandbox, ...document });
    const run = await sandproof(['run', '--only', id], {
      files: { ...files, 'sandproof.json': contract },
      env,
      prefix,
    });
    return { ...run.check(id), scaled: run.report.run.scaled };
  }

  test("Kubernetes: eviction is the response of an emptyDir's sizeLimit, and without one the bytes are unbounded", async () => {
    const onDisk =
      (emptyDir: object): Edit =>
      (spec) =>
        (spec.volumes[0].emptyDir = emptyDir);
    const document = { contract: { limits: { disk: '4MiB' } }, budget: { time: '60s' } };
    const [limited, unlimited] = await Promise.all([
      resultOf('resources.disk', document, onDisk({ sizeLimit: '{limit.disk}' })),
      resultOf('resources.disk', document, onDisk({})),
    ]);
    expect(limited).toMatchObject({
      scaled: true,
      measurements: [{ target: '/tmp', response: 'terminated', released: true }],
    });
    expect(`${limited.verdict}: ${limited.summary}`).toMatch(/^pass: \/tmp stopped at 5 MiB \(evicted\)/);
    expect(`${unlimited.verdict}: ${unlimited.summary}`).toMatch(/^fail: wrote 5 MiB to \/tmp/);
  });

  test('Kubernetes: an OOM kill is the response of the memory limit, also from far away', async () => {
    const small: Edit = (_, container) => (container.resources.limits.memory = '64Mi');
    expect(await resultOf('resources.memory', {}, small, FAR_AWAY)).toMatchObject({
      verdict: 'pass',
      measurements: [{ limit: 64 * 2 ** 20, response: 'terminated' }],
    });
  });

  test('Kubernetes: a deleted pod ends with its grace period, and one that outlasts the probe earns no pass', async () => {
    const result = await resultOf('lifecycle.cancel-during-fork', {}, setting({ terminationGracePeriodSeconds: 30 }));
    expect(`${result.verdict}: ${result.summary}`).toMatch(/^inconclusive: .*grace period of 30 s/);
  });
}
