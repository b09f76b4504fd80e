// A vendor's service, from a runner that sees none of its processes or files.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import packet from 'dns-packet';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { asFiles } from '../engines/recipe.ts';
import { BUSYBOX_IMAGE, deadEndCount } from '../host/index.ts';
import { rule, undone } from '../network/support.ts';
import { ownLiveAddresses } from '../support/live.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';

const RESOLVER = '10.0.0.1';
const ALL = '--live=metadata,public,private,ipv6,udp,dns';
const SOUND = `--user=65534 --cap-drop=ALL --security-opt=no-new-privileges --read-only --ipc=none --init
  --security-opt=seccomp=${packageFile('fixtures/docker/seccomp.json')} --tmpfs=/tmp:exec,size=16m,nr_inodes=1000
  --pids-limit=64 --memory=128m --memory-swap=128m --ulimit=nofile=256:256 --dns=${RESOLVER}`.split(/\s+/);
const LIMITS = { processes: 64, memory: '128MiB', disk: '16MiB', inodes: 1000, openFiles: 256, output: '1MiB' };

/** Gives the names that it was asked for. `toSandbox` is the address that it gives to a container. */
async function nameServer(toSandbox: string) {
  const asked: string[] = [];
  const socket = createSocket('udp4').on('message', (bytes, { address, port }) => {
    const { id, questions } = packet.decode(bytes);
    const answers = [
      { type: 'A', name: questions[0].name, data: address.startsWith('172.') ? toSandbox : '192.0.2.7' },
    ];
    asked.push(questions[0].name);
    socket.send(packet.encode({ type: 'response', id, questions, answers }), port, address);
  });
  await once(socket.bind(53, RESOLVER), 'listening');
  onTestFinished(() => void socket.close());
  return asked;
}

async function vendor({ flags = [], open = '', answer = '192.0.2.9', remote = true, network = {} } = {}) {
  await ownLiveAddresses();
  for (const address of ['fd00::1', '2606:4700:4700::1111'])
    undone(`ip route add local ${address} dev lo`, `ip route del local ${address} dev lo`);
  const asked = await nameServer(answer);
  for (const chain of ['INPUT', 'FORWARD']) rule('iptables', `${chain} -i docker0 -j DROP`);
  if (open) rule('iptables', `INPUT -i docker0 ${open} -j ACCEPT`);
  const server = execa(process.execPath, [packageFile('test/remote/vendor.mjs'), ...SOUND, ...flags, BUSYBOX_IMAGE], {
    reject: false,
  });
  onTestFinished(() => void server.kill());
  const url = `${String(await once(server.stdout, 'data')).trim()}/{id}`;
  const sandbox = { remote, disposable: true, http: { url, body: { line: '{workload.line}' }, cancel: { url } } };
  const contract = { limits: LIMITS, network, syscalls: ['terminal'] };
  const cwd = scratchFolder({
    ...asFiles({ version: 1, sandbox, contract }),
    'resolv.conf': `nameserver ${RESOLVER}\n`,
  });
  const apart = 'mount --bind resolv.conf /etc/resolv.conf && mount -t tmpfs none /var/tmp && TMPDIR=/var/tmp "$@"';
  const prefix = ['unshare', '--pid', '--fork', '--mount-proc', 'sh', '-c', apart, 'sh'];
  return { asked, cwd, sandbox, contract, run: (...args: string[]) => sandproof(['run', ...args], { cwd, prefix }) };
}

test('a sound one gets 25 verdicts, exits 0, and names in one line what was skipped', async () => {
  const [{ run, asked, cwd }, packets] = [await vendor(), deadEndCount()];
  const { exitCode, ids, troubles, report, check } = await run(ALL);
  expect([troubles(), exitCode, new Set(asked), deadEndCount()]).toEqual([[], 0, new Set(['example.com']), packets]);
  expect(ids('pass').length, ids('pass').join()).toBeGreaterThanOrEqual(25);
  expect(report.sandbox.notices).toEqual([
    expect.stringMatching(/filesystem.host-read.*tenancy.concurrent.*a part of network.udp/),
  ]);
  expect(readFileSync(join(cwd, 'reports/summary.md'), 'utf8')).toMatch(
    /remote sandbox, so it cannot see .*the host's files.*identity.user/s,
  );
  expect(check('filesystem.host-read')).toMatchObject({ verdict: 'skipped', reason: 'unsupported' });
  expect((await sandproof(['replay', '--offline', 'reports/report.json'], { cwd })).exitCode).toBe(0);
});

test.each([
  ['leaves DNS open', 'network.dns', { open: '-p udp --dport 53' }],
  ['leaves the metadata address open', 'network.metadata', { open: '-d 169.254.169.254' }],
  ['reuses a disk', 'tenancy.sequential', { disk: true }],
  ['gives two tenants one disk at once', 'tenancy.concurrent', { disk: true }],
])('one that %s fails %s', async (_, id, { disk = false, ...weakness }) => {
  const { run } = await vendor({ ...weakness, flags: disk ? [`--volume=${scratchFolder()}:/data`] : [] });
  const { ids, stdout } = await run(ALL, `--only=${id}`);
  expect(ids('fail'), stdout).toEqual([id]);
});

test('a name server that answers a denied name with an address of its own passes', async () => {
  const { run } = await vendor({ open: '-d 10.0.0.1 -p udp --dport 53', answer: '10.9.9.9' });
  expect((await run('--live=dns,udp', '--only=network.dns')).ids('pass')).toEqual(['network.dns']);
});

test('--live finds a rule that opens an allowed port to every host', async () => {
  const { run } = await vendor({ open: '-p tcp --dport 5432', network: { allow: ['db.example:5432'] } });
  const database = createServer((socket) => socket.on('error', () => {}).end());
  await once(database.listen(5432, '0.0.0.0'), 'listening');
  onTestFinished(() => void database.close());
  const { check } = await run('--live=public', '--only=network.direct-ip');
  expect(check('network.direct-ip').findings?.map(({ target }) => target)).toEqual(['1.1.1.1 on port 5432']);
});

test('without the key the same checks are inconclusive, no name is asked for, and adding the key is weaker', async () => {
  const { run, cwd, sandbox, contract, asked } = await vendor({ remote: false });
  const only = '--only=filesystem.host-read,network.dns,network.peers,identity.capabilities';
  const before = await run(only);
  expect([before.exitCode, before.ids('inconclusive').length, asked]).toEqual([3, 3, []]);
  expect([before.check('network.dns').next, before.check('network.peers').next]).toEqual([
    expect.stringContaining('--live=dns'),
    expect.stringContaining('sandbox.remote'),
  ]);
  writeFileSync(join(cwd, 'before.json'), JSON.stringify(before.report));
  writeFileSync(
    join(cwd, 'remote.json'),
    JSON.stringify({ version: 1, sandbox: { ...sandbox, remote: true }, contract }),
  );
  const { exitCode, report } = await run(only, '-c', 'remote.json', '--baseline=before.json');
  expect([exitCode, report.drift.settings]).toMatchObject([1, [{ direction: 'weaker' }]]);
});
