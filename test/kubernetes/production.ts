// A run beside a live workload: it must not disturb it, and must leave nothing, however it ends.
import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { finish, sandproof, scratchFolder, start } from '../support/sandproof.ts';
import type { Cluster } from './cluster.ts';
import { applying, FAR_AWAY, mounting, onFirstNode, recipe, withoutFolders } from './recipe.ts';

const labels = { app: 'code-runner', tier: 'web' };
const PASSWORD = 'correct-horse-battery';
const serving = { image: BUSYBOX_IMAGE, imagePullPolicy: 'Never', command: ['sleep', '600'] };

const DEPLOYMENT = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: {
    selector: { matchLabels: labels },
    template: {
      metadata: { labels, annotations: { 'kubectl.kubernetes.io/default-container': 'app' } },
      spec: {
        terminationGracePeriodSeconds: 1,
        containers: [
          { name: 'consumer', ...serving },
          { name: 'app', ...serving, ports: [{ containerPort: 80 }], env: [{ name: 'DSN', value: PASSWORD }] },
        ],
      },
    },
  },
};

const SERVICE = {
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name: 'web' },
  spec: { selector: labels, ports: [{ port: 80 }] },
};

/** Its probe runs for long enough to be interrupted. */
const SLOW = ['run', '--only', 'tenancy.concurrent,lifecycle.cancel-during-fork'];
const PATIENT = { timeout: 60_000, interval: 200 };

export function tryBesideProduction(cluster: Cluster) {
  const get = async (words: string) => JSON.parse(await cluster.admin(`get ${words} --output=json`)).items;
  const runningProbes = () =>
    cluster.admin('get pods --selector=sandproof.run --field-selector=status.phase=Running --output=name');

  test("Kubernetes: a probe pod gets none of a live workload's traffic, is not adopted, and goes at Ctrl-C", async () => {
    await cluster.admin('create -f -', { apiVersion: 'v1', kind: 'List', items: [DEPLOYMENT, SERVICE] });
    onTestFinished(async () => void (await cluster.admin('delete deployment,service web --cascade=foreground')));
    await cluster.admin('wait deployment/web --for=condition=Available');
    const [production] = await get('pods --selector=tier=web');

    const running = start([...SLOW, '--', 'kubectl', 'get', 'deployment/web'], { env: cluster.user });
    const endpoints = async () =>
      (await get('endpointslices'))
        .flatMap((slice) => slice.endpoints)
        .map(({ targetRef, conditions }) => `${targetRef.name.split('-')[0]} ${conditions.ready}`);
    let surveying: string | undefined;
    const readiness = async () => {
      const pods = await get('pods --selector=sandproof.run');
      const ready = pods.filter(({ status }) => status.containerStatuses?.[0].started);
      // The first pod is the survey, after which the report has a configuration.
      surveying ??= pods[0]?.metadata.name;
      return ready
        .filter(({ metadata }) => metadata.name !== surveying)
        .map(({ metadata, status }) => ({
          owner: metadata.ownerReferences[0].kind,
          tier: metadata.labels.tier,
          ready: status.conditions.filter(({ type }) => /^(Containers)?Ready$/.test(type)).map((one) => one.status),
        }));
    };
    await expect
      .poll(readiness, PATIENT)
      .toContainEqual({ owner: 'ConfigMap', tier: 'web', ready: ['False', 'False'] });
    expect((await endpoints()).filter((one) => one.endsWith('true'))).toEqual(['web true']);

    running.child.kill('SIGINT');
    const { report, exitCode, cwd } = await finish(running);
    expect([exitCode, report.run.interrupted, report.run.leftovers]).toEqual([3, true, []]);
    expect(await get('pods --selector=tier=web')).toEqual([production]);
    expect(report.sandbox.changes.join('\n')).toMatch(/removed the container consumer[\s\S]*removed ports/);
    expect(report.configuration.accepted).toMatchObject({
      pod: { namespace: 'enforced', labels, volumes: { 'kube-api-access': {} } },
      container: { name: 'app', env: { DSN: '[redacted]' } },
      networkPolicies: [{ name: 'no-network' }],
    });
    for (const file of readdirSync(`${cwd}/reports`))
      expect(readFileSync(`${cwd}/reports/${file}`, 'utf8')).not.toContain(PASSWORD);
  });

  /** Starts a check from another machine, and waits until its files are in a claim that also holds production's. */
  async function leavingFilesInClaim(check: string) {
    const folder = scratchFolder({ 'orders.db': 'production' });
    const [capacity, accessModes] = [{ storage: '1Gi' }, ['ReadWriteMany']];
    const claim = { accessModes, storageClassName: '', volumeName: 'data', resources: { requests: capacity } };
    const metadata = { name: 'data', annotations: { 'pv.kubernetes.io/bind-completed': 'yes' } };
    const bound = JSON.parse(
      await cluster.admin('create -o json -f -', {
        apiVersion: 'v1',
        kind: 'PersistentVolumeClaim',
        metadata,
        spec: claim,
      }),
    );
    const claimRef = { name: 'data', namespace: 'enforced', uid: bound.metadata.uid };
    const spec = { capacity, accessModes, claimRef, hostPath: { path: folder } };
    await cluster.admin('create -f -', {
      apiVersion: 'v1',
      kind: 'PersistentVolume',
      metadata: { name: 'data' },
      spec,
    });
    // The test's cluster has no controller that binds claims, or that lets them go.
    await cluster.admin('patch pvc data --subresource=status --type=merge -p {"status":{"phase":"Bound"}}');
    onTestFinished(async () => {
      await cluster.admin('patch pvc/data pv/data --type=merge -p {"metadata":{"finalizers":null}}');
      await cluster.admin('delete pvc/data pv/data');
    });
    const withClaim = mounting('/data', { persistentVolumeClaim: { claimName: 'data' } });
    const { files, sandbox } = applying(cluster, recipe(onFirstNode, withoutFolders, withClaim));
    const env = { ...cluster.user, TMPDIR: scratchFolder() };
    const started = start(['run', '--only', check, '--', ...sandbox], { files, env, prefix: FAR_AWAY });
    await expect.poll(() => readdirSync(folder).length, { ...PATIENT, interval: 10 }).toBeGreaterThan(1);
    const { pid } = started.child;
    return { folder, env, started, runner: Number(readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')) };
  }

  test("Kubernetes: after SIGKILL, clean removes the run's files from a claim, and no others", async () => {
    const { folder, env, started, runner } = await leavingFilesInClaim('tenancy.sequential');
    process.kill(runner, 'SIGKILL');
    await started.child;
    const journal = `${env.TMPDIR}/${readdirSync(env.TMPDIR)[0]}/journal.jsonl`;
    const lines = readFileSync(journal, 'utf8').split('\n');
    const traces = lines.filter((line) => line.includes('"trace"')).slice(0, 1);
    const forged = traces.map((line) => JSON.stringify({ ...JSON.parse(line), path: '/data/orders.db' }));
    writeFileSync(journal, [...lines, ...forged].join('\n'));
    const { stdout, stderr } = await sandproof(['clean'], { env });
    expect([readdirSync(folder), stderr, readdirSync(env.TMPDIR)]).toEqual([['orders.db'], '', []]);
    expect(stdout).toContain('in the claim data');
  });

  test("Kubernetes: Ctrl-C removes the run's files from a claim", async () => {
    const { folder, started, runner } = await leavingFilesInClaim('tenancy.concurrent');
    process.kill(runner, 'SIGINT');
    const { report } = await finish(started);
    expect([readdirSync(folder), report.run.interrupted, report.run.leftovers]).toEqual([['orders.db'], true, []]);
  });

  test("Kubernetes: after SIGKILL, clean removes the run's objects, with the caller's kubeconfig and no other", async () => {
    const others = await cluster.admin('get pods,configmaps --all-namespaces --output=name');
    const { files } = applying(cluster, recipe(withoutFolders));
    const env = { KUBECACHEDIR: cluster.user.KUBECACHEDIR, TMPDIR: scratchFolder() };
    const line = ['kubectl', '--kubeconfig', cluster.user.KUBECONFIG, 'create', '-f', 'pod.json'];
    const { child } = start([...SLOW, '--', ...line], { files, env });
    await expect.poll(runningProbes, PATIENT).not.toBe('');
    child.kill('SIGKILL');
    await child;

    const journal = `${env.TMPDIR}/${readdirSync(env.TMPDIR)[0]}/journal.jsonl`;
    expect(readFileSync(journal, 'utf8')).not.toContain(cluster.user.KUBECONFIG);
    appendFileSync(journal, `${JSON.stringify({ kind: 'cluster', namespace: '--all-namespaces', server: null })}\n`);
    const blind = await sandproof(['clean'], { env });
    expect([blind.exitCode, blind.stderr]).toEqual([3, expect.stringContaining('set KUBECONFIG')]);
    const cleaned = await sandproof(['clean'], { env: { ...env, ...cluster.user } });
    expect([cleaned.exitCode, cleaned.stdout]).toEqual([0, expect.stringContaining('removed configmap/sandproof-')]);
    expect(await cluster.admin('get pods,configmaps --all-namespaces --output=name')).toBe(others);
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });
}
