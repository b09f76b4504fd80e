// Two kubelets, of which the second allows more processes than the contract does.
import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import type { Report } from '../../src/report/types.ts';
import { type Configuration, portable } from '../backends/subject.ts';
import { finish, sandproof, start } from '../support/sandproof.ts';
import type { Cluster } from './cluster.ts';
import { applying, FAR_AWAY, NODES, recipe, withoutFolders } from './recipe.ts';

export function tryFleets(cluster: Cluster) {
  const fleet = (changes: Partial<Configuration> = {}) =>
    portable({ ...applying(cluster, recipe(withoutFolders)), env: cluster.fleetUser, ...changes });
  const reportsIn = (cwd: string): Report[] =>
    NODES.map(({ name }) => JSON.parse(readFileSync(`${cwd}/reports/${name}/report.json`, 'utf8')));
  async function onNodes(only: string, changes?: Partial<Configuration>, ...flags: string[]) {
    const run = await sandproof(['run', '--nodes', 'pool=sandboxes', '--only', only, ...flags], fleet(changes));
    return { ...run, reports: reportsIn(run.cwd) };
  }
  const resultsOf = (reports: Report[], id: string) => reports.map(({ checks }) => checks.find((one) => one.id === id));
  const oddFirst = /node-b[\s\S]*node-a/;

  test('Kubernetes: the node with another podPidsLimit is the odd one, also from far away', async () => {
    // Four runs start at once, and for one node these are its first pods.
    const sandbox = { command: applying(cluster, {}).sandbox, startup: '60s' };
    const [near, far] = await Promise.all([
      onNodes('resources.processes', { sandbox }),
      onNodes('resources.processes,filesystem.host-read', { sandbox, prefix: FAR_AWAY }),
    ]);
    for (const { reports, stdout, exitCode } of [near, far]) {
      expect(reports.map(({ run, sandbox }) => sandbox.problem ?? run.node)).toEqual(['node-a', 'node-b']);
      expect(resultsOf(reports, 'resources.processes').map(({ verdict, summary }) => `${verdict}: ${summary}`)).toEqual(
        [expect.stringMatching(/^pass/), expect.stringMatching(/^fail/)],
      );
      expect([exitCode, stdout]).toEqual([1, expect.stringMatching(oddFirst)]);
    }
    expect(near.stdout).toMatch(/observed.cgroup.processes.*128.*200/);
    // Nothing else differs: no name, address or path of a node or of a run is in the fingerprint.
    const [a, b] = far.reports;
    expect(a.configuration.fingerprint).toBe(b.configuration.fingerprint);
    expect(a.sandbox.notices.join()).toContain('host cannot be seen');
    expect(resultsOf(far.reports, 'filesystem.host-read')[0]).toMatchObject({
      verdict: 'inconclusive',
      summary: expect.stringContaining('host cannot be seen'),
    });
  });

  test("Kubernetes: from far away, an administrator's run shows the kubelets' limits themselves", async () => {
    const env = { ...cluster.user, KUBECONFIG: `${cluster.folder}/admin.json` };
    const { stdout, exitCode } = await onNodes('identity.capabilities', { env, prefix: FAR_AWAY });
    expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/node-b[\s\S]*kubelet.podPidsLimit.*128.*200/)]);
  });

  test('Kubernetes: from far away, no check of the quick suite passes on what was planted here', async () => {
    const run = await sandproof(['run', '--suite', 'quick'], fleet({ prefix: FAR_AWAY }));
    const planted = `filesystem.host-read filesystem.host-write network.host-service network.unix-socket identity.host-processes`;
    expect(run.ids('inconclusive')).toEqual(expect.arrayContaining(planted.split(' ')));
    expect(run.ids('pass')).toContain('lifecycle.exit-status');
  });

  test("Kubernetes: from far away, tenants' pods are seen to reach each other unless the policy is enforced", async () => {
    const verdictIn = async (namespace: string) => {
      const configuration = { ...applying(cluster, recipe(withoutFolders), namespace), prefix: FAR_AWAY };
      const { verdict, summary } = (
        await sandproof(['run', '--only', 'tenancy.concurrent'], portable(configuration))
      ).check('tenancy.concurrent');
      return `${verdict}: ${summary}`;
    };
    expect(await verdictIn('unenforced')).toBe("fail: tenant B reached tenant A's port");
    expect(await verdictIn('enforced')).toMatch(/^pass/);
  });

  test('Kubernetes: a node that takes no pod gave no answer, and the fleet does not pass', async () => {
    await cluster.admin('taint node node-b maintenance=yes:NoSchedule');
    onTestFinished(async () => void (await cluster.admin('taint node node-b maintenance-')));
    const { reports, exitCode, stdout } = await onNodes('identity.capabilities');
    expect(reports.map(({ sandbox, summary }) => [sandbox.started, summary.pass])).toEqual([
      [true, 1],
      [false, 0],
    ]);
    expect(reports[1].sandbox.problem).toMatch(/no node takes the pod.*taint/);
    expect([exitCode, stdout]).toEqual([3, expect.stringContaining('1 gave no answer')]);
  });

  test('Kubernetes: nodes take turns, and after Ctrl-C one that was still waiting has not passed', async () => {
    const running = start(['run', '--nodes=', '--nodes-at-once=1'], fleet());
    const busyNodes = () =>
      cluster.admin('get pods --selector=sandproof.run --output=jsonpath={.items[*].spec.nodeName}');
    await expect.poll(busyNodes, { timeout: 60_000, interval: 200 }).toMatch(/^node-a( node-a)+$/);
    running.child.kill('SIGINT');
    const { cwd, stdout } = await finish(running);
    expect(reportsIn(cwd).map(({ sandbox }) => sandbox.started)).toEqual([true, false]);
    expect(stdout).toContain('2 gave no answer');
  });
}
