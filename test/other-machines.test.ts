// Systems that cannot run here, by what their documentation says that they give.
import { expect, test } from 'vitest';
import { canBuildOn } from '../scripts/lib/bootstrap.mjs';
import { browserPackages, findBrowser } from '../scripts/lib/system-packages.mjs';
import { adapt } from '../src/backends/kubernetes/adapt.ts';
import { parseKubectlLine } from '../src/backends/kubernetes/command-line.ts';
import { limitOn } from '../src/backends/kubernetes/describe.ts';
import { chooseWorkload } from '../src/backends/kubernetes/workload.ts';
import { restrictsPaths } from '../src/checks/support/filesystem/access.ts';
import { explainRefusal } from '../src/host/user-namespaces.ts';
import { limitsFrom } from '../src/session/inventory/limits.ts';
import { safeToReach } from '../src/workflows/setup/limits.ts';

const GIB = 2 ** 30;
const SYSTEMD = { rlimits: {}, described: {}, accepted: {}, engineDefault: undefined, systemTasks: 63_049 };
const inGroup = (processes: number, more = {}) =>
  limitsFrom({ ...SYSTEMD, cgroup: { processes, memory: null, swap: null, cpu: null, io: null }, ...more });

test("systemd's default is shown as that, and hides no limit that somebody chose", () => {
  expect(inGroup(9457)).toEqual({ limits: {}, defaultProcesses: { amount: 9457, of: 'systemd' } });
  expect(inGroup(20_806).defaultProcesses.of).toBe('systemd');
  expect(inGroup(9457, { rlimits: { processes: 64 } })).toEqual({ limits: { processes: 64 } });
  expect(inGroup(9000)).toEqual({ limits: { processes: 9000 } });
  expect(inGroup(9457, { systemTasks: null })).toEqual({ limits: { processes: 9457 } });
});

test('where the cgroup cannot be seen, what the engine accepted is tested', () => {
  const accepted = { processes: 512, memory: GIB };
  expect(limitsFrom({ ...SYSTEMD, cgroup: null, accepted }).limits).toEqual(accepted);
  expect(inGroup(64, { accepted }).limits).toEqual({ processes: 64 });
});

test("a pod's own limit binds its container", () => {
  const spec = { containers: [], resources: { limits: { memory: '1Gi', cpu: '2' } } };
  const container = { name: 'job', resources: { limits: { cpu: '500m' } } };
  expect([limitOn('memory', container, spec), limitOn('cpu', container, spec)]).toEqual([GIB, 0.5]);
});

test('init reaches for no limit that could hurt the machine', () => {
  expect(safeToReach({ processes: 9457, memory: 6 * GIB, disk: GIB, time: 60_000 }, 8 * GIB)).toEqual({
    disk: GIB,
    time: 60_000,
  });
});

test.each([
  ['bwrap//&unpriv_bwrap (enforce)', false],
  ['docker-default (enforce)', false],
  ['bwrap//&jobs (enforce)', true],
  ['bwrap-jobs (enforce)', true],
  ['jobs//&other (mixed)', true],
  ['jobs (complain)', false],
])('the label %s restricts paths: %s', (label, restricts) => {
  expect(restrictsPaths(label)).toBe(restricts);
});

test('a sidecar that is left out takes its AppArmor annotation with it', () => {
  const key = (name: string) => `container.apparmor.security.beta.kubernetes.io/${name}`;
  const metadata = { name: 'a', annotations: { [key('job')]: 'runtime/default', [key('proxy')]: 'unconfined' } };
  const pod = { kind: 'Pod', metadata, spec: { containers: [{ name: 'job' }, { name: 'proxy' }] } };
  const { template } = adapt(chooseWorkload([pod], parseKubectlLine('kubectl apply -f a.yaml'.split(' '))));
  expect(template.metadata.annotations).toEqual({ [key('job')]: 'runtime/default' });
});

test('a Node that the bundler does not load on is known', () => {
  expect(['18.20.0', '20.18.3', '20.19.0', '21.7.0', '22.11.0', '22.12.0', '24.0.0'].filter(canBuildOn)).toEqual([
    '20.19.0',
    '22.12.0',
    '24.0.0',
  ]);
});

test.each([
  [
    'unshare',
    'reference: cannot set up the sandbox: unshare: write failed /proc/self/uid_map: Operation not permitted',
  ],
  ['bwrap', 'bwrap: setting up uid map: Permission denied'],
  ['bwrap', 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted'],
])("Ubuntu's refusal gets a profile for %s before any machine-wide setting", (program, said) => {
  const ubuntu = (path: string) => (path === '/proc/sys/kernel/apparmor_restrict_unprivileged_userns' ? '1\n' : null);
  expect(explainRefusal(said, ubuntu)).toMatch(new RegExp(`"/usr/bin/${program}" .*userns,.*as root.*sudo sysctl`));
  expect([explainRefusal(said, () => null), explainRefusal('bwrap: Unknown option', ubuntu)]).toEqual([null, null]);
});

test('on Ubuntu, set-up installs no Chromium and takes no snap for a browser', () => {
  expect([browserPackages('ID=debian\n'), browserPackages('ID=ubuntu\nID_LIKE=debian\n')].map(Object.keys)).toEqual([
    ['chromium'],
    [],
  ]);
  const among = (...paths: string[]) => findBrowser((name: string) => paths.find((path) => path.endsWith(`/${name}`)));
  expect(among('/snap/bin/chromium')).toBeUndefined();
  expect(among('/snap/bin/chromium', '/usr/bin/google-chrome')).toBe('/usr/bin/google-chrome');
});
