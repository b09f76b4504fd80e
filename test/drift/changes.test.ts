// On real sandboxes: no change shows no drift, and each change is caught and named.
import { exitCodeOf, run } from 'sandproof';
import { beforeAll, describe, expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { renderBaseline } from '../../src/report/baseline.ts';
import { LONG } from '../support/long.ts';
import { BWRAP, changed, DOCKER, SECCOMP } from './sandboxes.ts';

test.each([
  ['Docker', DOCKER],
  ['bubblewrap', BWRAP],
])('repeated runs of an unchanged %s sandbox show no drift, and give one baseline', async (_, command) => {
  const request = { command, only: ['identity.user', 'identity.capabilities'] };
  const baseline = await run(request);
  for (let count = 0; count < (LONG ? 20 : 5); count++) {
    const report = await run({ ...request, baseline });
    expect(report.drift).toMatchObject({ verdicts: [], settings: [], reasons: [] });
    expect(renderBaseline(report)).toBe(renderBaseline(baseline));
    expect(exitCodeOf(report)).toBe(0);
  }
});

test('a checkout in another folder has the same baseline', async () => {
  const command = changed(DOCKER, '--rm', '--rm --volume={here}:/checkout:ro');
  const contract = { version: 1, contract: { mounts: ['.'] } };
  const record = async (folder) =>
    renderBaseline(await run({ command, contract, only: ['identity.user'], cwd: packageFile(folder) }));
  const first = await record('suites');
  expect(first).toContain('"source": "{here}"');
  expect(await record('probes')).toBe(first);
});

const adding = (flag) => ['--rm', `--rm ${flag}`];

// What is replaced, by what, a field that must be named as weaker, and the check that flips.
const DOCKER_CHANGES = [
  ['--read-only ', '', 'accepted.ReadonlyRootfs'],
  ['65534:65534', '0:65534', 'accepted.User', 'identity.user'],
  ['--security-opt=no-new-privileges ', '', 'accepted.SecurityOpt.no-new-privileges', 'identity.no-new-privileges'],
  ['/in:ro', '/in', 'accepted.Binds./in', 'filesystem.input-readonly'],
  ['--network=none', '--network=bridge', 'accepted.NetworkMode'],
  ['--ipc=none', '--ipc=private', 'accepted.IpcMode'],
  ['--cap-drop=ALL', '--cap-drop=NET_RAW', 'accepted.CapDrop'],
  [SECCOMP, 'unconfined', 'observed.identity.seccomp'],
  [`--security-opt=seccomp=${SECCOMP} `, '', 'accepted.SecurityOpt.seccomp'],
  ['--pids-limit=64', '--pids-limit=65', 'observed.cgroup.processes'],
  ['--pids-limit=64 ', '', 'accepted.PidsLimit'],
  ['--memory=128m', '--memory=192m', 'accepted.Memory'],
  ['--memory-swap=256m', '--memory-swap=-1', 'accepted.MemorySwap'],
  ['--cpus=0.5', '--cpus=1', 'observed.cgroup.cpu'],
  ['nofile=256:256', 'nofile=256:512', 'accepted.Ulimits.nofile'],
  ['size=16m', 'size=32m', 'observed.mounts./tmp.size'],
  ['nr_inodes=1000,', '', 'observed.mounts./tmp.inodes'],
  ['mode=1777', 'mode=1777,exec', 'observed.mounts./tmp.flags'],
  ['max-size=1m', 'max-size=1g', 'accepted.LogConfig.Config.max-size'],
  [...adding('--cap-add=NET_RAW'), 'accepted.CapAdd'],
  [...adding('--pid=host'), 'observed.sharesPids'],
  [...adding('--uts=host'), 'accepted.UTSMode'],
  [...adding('--env=API_TOKEN=debug'), 'observed.environment'],
  [...adding('--volume=/usr/share:/share:ro'), 'observed.mounts./share'],
];

const BWRAP_CHANGES = [
  [' --remount-ro /dev --remount-ro /', ' --remount-ro /dev', 'accepted.command.--remount-ro./'],
  ['--ro-bind {input}', '--bind {input}', 'accepted.command.mount./in', 'filesystem.input-readonly'],
  ['ALL', 'ALL --cap-add CAP_NET_RAW', 'accepted.command.--cap-add.CAP_NET_RAW', 'identity.capabilities'],
  ['--clearenv ', '', 'accepted.command.--clearenv'],
  ['--unshare-net ', '', 'observed.network.shared'],
  ['--unshare-pid ', '', 'accepted.command.--unshare-pid'],
  ['--unshare-ipc ', '', 'accepted.command.--unshare-ipc'],
  ['--die-with-parent ', '', 'accepted.command.--die-with-parent'],
  ['--new-session ', '', 'accepted.command.--new-session'],
  ['--clearenv', '--clearenv --setenv API_TOKEN debug', 'accepted.command.--setenv.API_TOKEN'],
  ['--size 1048576', '--size 2097152', 'accepted.command.mount./tmp'],
  ['--proc', '--ro-bind /usr/share /share --proc', 'observed.mounts./share'],
  ['--nofile=256', '--nofile=512', 'observed.rlimits.openFiles'],
  ['timeout 60', 'timeout 90', 'accepted.command.timeout'],
];

describe.each([
  ['Docker', DOCKER, DOCKER_CHANGES],
  ['bubblewrap', BWRAP, BWRAP_CHANGES],
])('%s', (_, hardened, changes) => {
  const contract = { version: 1, contract: { input: '/in' } };
  let unchanged = null;
  beforeAll(async () => {
    unchanged = await run({
      command: hardened,
      contract,
      only: ['identity.user', ...changes.flatMap((one) => one[3] ?? [])],
    });
  });

  test.each(changes.map(([from, to, field, flips]) => ({ from, to, field, flips })))(
    '$field is named as weaker',
    async ({ from, to, field, flips }) => {
      const only = flips ?? 'identity.user';
      const baseline = { ...unchanged, checks: unchanged.checks.filter(({ id }) => id === only) };
      const report = await run({ command: changed(hardened, from, to), contract, only: [only], baseline });
      const { settings, verdicts, reasons } = report.drift;
      expect(settings).toContainEqual(expect.objectContaining({ field, direction: 'weaker' }));
      expect(reasons).toContain(`${field} is weaker`);
      const explained = { id: flips, old: 'pass', new: 'fail', explainedBy: expect.arrayContaining([field]) };
      expect(verdicts).toMatchObject(flips ? [explained] : []);
      expect(exitCodeOf(report)).toBe(1);
    },
  );
});
