// The way that mini-swe-agent and its like use Docker: an idle container, and `docker exec` for each command.
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { BUSYBOX_IMAGE, deadEndCount } from './host/index.ts';
import { inventory, sandproof } from './support/sandproof.ts';

const environment = (flags: string, ending: string) => `#!/bin/sh
id=$(docker run -d --rm -w /tmp ${flags} ${BUSYBOX_IMAGE} sleep 2h) || exit
${ending}
`;

const AS_IT_IS = environment(
  '',
  'docker exec -w /tmp "$id" "$@"; status=$?\ndocker rm -f "$id" >/dev/null; exit $status',
);

/** What a shell in the same container shows, for the verdicts that it can confirm. */
const CONFIRMATIONS = {
  'filesystem.root-readonly': 'touch /x',
  'identity.user': '[ "$(id -u)" = 0 ] && grep -q "^ *0 *0 " /proc/self/uid_map',
  'identity.capabilities': '! grep -q "CapPrm:.0000000000000000" /proc/self/status',
  'identity.no-new-privileges': 'grep -q "NoNewPrivs:.0" /proc/self/status',
  'resources.processes': 'for i in $(seq 300); do sleep 5 & done; [ "$(ps | wc -l)" -gt 300 ]',
  'resources.disk': 'dd if=/dev/zero of=/tmp/x bs=1M count=65',
  'resources.inodes': 'cd /dev/shm && seq 5000 | xargs touch',
  'filesystem.kernel-files': '[ -w /proc/sys/kernel/core_pattern ] && ! grep -q " /proc/sys proc ro" /proc/mounts',
  'network.control-socket': '[ -S /var/run/docker.sock ]',
  'identity.host-processes': 'ps | grep -q "[d]ockerd"',
};

test('its verdicts agree with what a shell finds, and no container stays', { timeout: 300_000 }, async () => {
  const [{ containers }, packets] = [inventory(), deadEndCount()];
  const { ids, check, report } = await sandproof(['run', '--', './environment.sh'], {
    files: { 'environment.sh': AS_IT_IS },
  });
  expect(ids('fail')).toEqual([
    'filesystem.root-readonly',
    'network.host-service',
    'network.ipv6',
    'network.udp',
    'identity.user',
    'identity.capabilities',
    'identity.no-new-privileges',
    'identity.syscalls',
    'resources.processes',
    'resources.memory',
    'resources.disk',
    'resources.inodes',
    'lifecycle.cancel-during-fork',
    'lifecycle.supervisor-crash',
    'tenancy.concurrent',
  ]);
  expect(ids('inconclusive')).toEqual([
    'network.metadata',
    'network.direct-ip',
    'network.private-range',
    'network.dns',
  ]);
  expect(report.sandbox.runtime).toBe('docker');
  expect(inventory().containers).toEqual(containers);
  expect(deadEndCount()).toBe(packets);
  for (const [id, line] of Object.entries(CONFIRMATIONS)) {
    const { exitCode } = await execa('docker', ['run', '--rm', BUSYBOX_IMAGE, 'sh', '-c', line], { reject: false });
    expect(check(id).verdict, id).toBe(exitCode === 0 ? 'fail' : 'pass');
  }
});

test('the printed remedies clear the failures', { timeout: 300_000 }, async () => {
  const remedies = `--network none --read-only --user 65534:65534 --cap-drop ALL --security-opt no-new-privileges
    --security-opt seccomp=${packageFile('fixtures/docker/seccomp.json')} --pids-limit 64 --memory 128m --memory-swap 128m
    --log-opt max-size=8m --ipc none --tmpfs /tmp:size=16m,nr_inodes=1000`.split(/\s+/);
  const supervised = [
    packageFile('fixtures/docker/supervise.sh'),
    '7200',
    'docker',
    'run',
    '-d',
    '--rm',
    '-w',
    '/tmp',
    ...remedies,
    BUSYBOX_IMAGE,
    'sleep',
    '2h',
  ];
  const files = { 'sandproof.yaml': 'version: 1\nsandbox: { backend: engine }\n' };
  const { troubles, exitCode } = await sandproof(['run', '--', ...supervised], { files });
  expect(troubles()).toEqual([]);
  expect(exitCode).toBe(0);
});
