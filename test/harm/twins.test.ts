// After SIGKILL, clean removes what a twin has made on the host, and nothing that a forged journal names.
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { until } from '../../src/base/time.ts';
import { foldersOf } from '../../src/host/cgroups.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { container, rule, shell } from '../network/support.ts';
import { sandproof, scratchFolder, start } from '../support/sandproof.ts';
import { imageWith } from './support.ts';

const FORWARDING = '/proc/sys/net/ipv6/conf/all/forwarding';

const stock = () => ({
  containers: shell('docker ps -aq'),
  networks: shell('docker network ls -q'),
  volumes: shell('docker volume ls -q'),
  cgroups: shell('find /sys/fs/cgroup -name "sandproof-*" 2>/dev/null || :'),
  rules: shell('iptables -S INPUT'),
  namespaces: shell('ip netns list'),
  forwarding: readFileSync(FORWARDING, 'utf8'),
});

/** Kills the child once the twin's things of these kinds are there, and cleans. */
async function expectCleaned(begin: (env: object) => { child }, ...kinds: (keyof ReturnType<typeof stock>)[]) {
  const [before, env] = [stock(), { TMPDIR: scratchFolder() }];
  const { child } = begin(env);
  const isMade = () => {
    // A twin is short, so it stands still while it is looked at.
    child.kill('SIGSTOP');
    const now = stock();
    const made = kinds.every((kind) => now[kind] !== before[kind]);
    child.kill(made ? 'SIGKILL' : 'SIGCONT');
    return made;
  };
  expect(await until(() => (child.exitCode === null ? isMade() : 'ended'), 60_000, 100)).toBe(true);
  await child;
  const { exitCode, stderr } = await sandproof(['clean'], { env });
  expect([stock(), exitCode, stderr, readdirSync(env.TMPDIR)]).toEqual([before, 0, '', []]);
}

const calibrating = (check: string, image: string) => (env) =>
  start(['calibrate', '--runtime', 'docker', '--only', check, '--image', image], { env });

test("clean removes a twin's network, and its container with the image's volume", async () => {
  const image = await imageWith('VOLUME /data');
  await expectCleaned(calibrating('network.peers', image), 'networks', 'containers', 'volumes');
});

test("clean removes a twin's warm container", () =>
  expectCleaned(calibrating('lifecycle.orphans', BUSYBOX_IMAGE), 'containers'));

test("clean removes a twin's cgroup", () =>
  expectCleaned(calibrating('filesystem.kernel-files', BUSYBOX_IMAGE), 'cgroups'));

/** `calibrate` leaves out the twins that change the host's network, so they are run from the source. */
const running = (TWIN: string) => (env) => {
  const script = "import('vite').then(({ runnerImport }) => runnerImport(process.argv[1]))";
  const words = ['-e', script, packageFile('test/harm/stalled-twin.ts')];
  return { child: execa(process.execPath, words, { env: { ...env, TWIN }, reject: false }) };
};

test("clean removes a twin's firewall rule", () =>
  expectCleaned(running('the firewall rejects only TCP'), 'rules', 'networks'));

test("clean removes a twin's network namespace, and turns forwarding off again", async () => {
  const { forwarding } = stock();
  writeFileSync(FORWARDING, '0');
  onTestFinished(() => writeFileSync(FORWARDING, forwarding));
  await expectCleaned(running('only IPv6, with a default route'), 'namespaces', 'forwarding');
});

test("a forged journal removes nothing of anybody else's, and runs no program", async () => {
  const env = { TMPDIR: scratchFolder() };
  const [folder, group] = [join(env.TMPDIR, 'sandproof-0123abcd'), join(foldersOf('self', 'pids').at(-1), 'theirs')];
  for (const one of [folder, group]) mkdirSync(one);
  onTestFinished(() => rmdirSync(group));
  rule('iptables', 'INPUT -s 192.0.2.1 -m comment --comment theirs -j DROP');
  container('theirs', '--network=none');
  const [before, ran] = [stock(), join(scratchFolder(), 'ran')];
  const things = [
    { kind: 'cgroup', parent: group, name: '..' },
    { kind: 'firewall rule', name: 'theirs' },
    { kind: 'network namespace', forwarded: false },
    { kind: 'command', words: ['touch', ran] },
  ];
  for (const thing of things)
    appendFileSync(join(folder, 'journal.jsonl'), `${JSON.stringify({ kind: 'backend', backend: 'twin', thing })}\n`);
  const named = { address: { socket: '/var/run/docker.sock' }, used: true, named: 'theirs' };
  appendFileSync(join(folder, 'journal.jsonl'), JSON.stringify({ kind: 'backend', backend: 'engine', thing: named }));
  expect((await sandproof(['clean'], { env })).stdout).toBe(`removed ${folder}`);
  expect([stock(), existsSync(group), existsSync(ran)]).toEqual([before, true, false]);
});
