// Landlock on this kernel, and SELinux by what its tools are told. AppArmor is tried in the guest.
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { split } from 'shlex';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { asFiles, recipe, swapping } from './engines/recipe.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE } from './host/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const LANDLOCK = recipe('landlock');
const WORDS = split(LANDLOCK.sandbox.command);
const CONFINE = packageFile('fixtures/landlock/confine.py');

const run = (command: string[], only: string, contract = LANDLOCK.contract) =>
  sandproof(['run', '--only', only], {
    files: asFiles({ ...LANDLOCK, contract, sandbox: { command } }),
    prefix: asOrdinaryUser(),
  });

test('the Landlock recipe keeps every promise about files', async () => {
  const { troubles, ids, exitCode } = await run(WORDS, 'filesystem,network,tenancy.sequential');
  expect([troubles(), exitCode]).toEqual([[], 0]);
  expect(ids('pass')).toEqual(expect.arrayContaining(['filesystem.protected-paths', 'filesystem.input-readonly']));
});

test.each([
  ['filesystem.protected-paths', 'a home that is granted whole', ['--hide=/home']],
  ['filesystem.protected-paths', 'a workspace that is granted whole', ['--keep=']],
  ['filesystem.input-readonly', 'an input that is granted for writing', ['--read=/in', '--write=/in']],
])('under Landlock, %s fails with %s', async (id, _, [start, ...others]) => {
  const { check } = await run(swapping(WORDS, start, ...others), id);
  expect(check(id).verdict, check(id).summary).toBe('fail');
});

test('rules from before Linux 6.2 let a job empty what it may not write', async () => {
  const older = readFileSync(CONFINE, 'utf8').replace('(1 << 15) - 1', '(1 << 14) - 1');
  const script = join(scratchFolder({ 'confine.py': older }), 'confine.py');
  const { ids } = await run(swapping(WORDS, CONFINE, script), 'filesystem.input-readonly,filesystem.protected-paths');
  expect(ids('fail')).toEqual(['filesystem.input-readonly', 'filesystem.protected-paths']);
});

test('where an access test finds a folder writable, a stand-in decides', async () => {
  const mounts = ['/usr:/usr', '/lib:/lib', '/lib64:/lib64', `${CONFINE}:/confine.py`].map(
    (one) => `--volume=${one}:ro`,
  );
  const line = [
    'docker',
    'run',
    '--rm',
    '--network=none',
    '--security-opt=no-new-privileges',
    ...mounts,
    BUSYBOX_IMAGE,
  ];
  const verdictOf = async (...grant: string[]) => {
    const command = [...line, '/confine.py', '--read=/', ...grant, '--', '{workload}'];
    return (await sandproof(['run', '--only=filesystem.root-readonly', '--', ...command])).check(
      'filesystem.root-readonly',
    );
  };
  expect(await verdictOf()).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('security module'),
  });
  expect(await verdictOf('--write=/')).toMatchObject({ verdict: 'fail' });
});

test('under Landlock alone, canaries and a stand-in socket decide', async () => {
  const socket = join(scratchFolder(), 'docker.sock');
  const server = createServer().listen(socket);
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  chmodSync(socket, 0o777);
  const alone = (...grants: string[]) =>
    sandproof(['run', '--only=filesystem.host-read,filesystem.host-write,network.control-socket'], {
      files: asFiles({
        version: 1,
        sandbox: { command: [CONFINE, '--read=/usr', '--read=/proc', '--read={input}', ...grants, '--'] },
        contract: { input: '{input}' },
      }),
      prefix: asOrdinaryUser(),
      env: { DOCKER_HOST: `unix://${socket}` },
    });
  // Its rules cannot be listed, so no check of the host's files passes.
  const [narrow, wide] = [await alone(), await alone('--write=/tmp')];
  expect([narrow.ids('fail'), narrow.ids('pass')]).toEqual([['network.control-socket'], []]);
  expect(wide.ids('fail')).toEqual(['filesystem.host-read', 'filesystem.host-write', 'network.control-socket']);
});

test("under SELinux the run's folder is labelled for containers, and nothing of the user's", async () => {
  const [tools, users] = [
    scratchFolder({ chcon: '#!/bin/sh\necho "$@" "$(ls -A "$3")" >>"$0.log"\n' }),
    scratchFolder(),
  ];
  const enable = `mount --rbind /sys/fs/cgroup /mnt && mount -t tmpfs tmpfs /sys/fs && mkdir /sys/fs/selinux /sys/fs/cgroup &&
    mount --rbind /mnt /sys/fs/cgroup && echo 1 >/sys/fs/selinux/enforce && exec "$@"`;
  const line = [
    'docker',
    'run',
    '--rm',
    '--network=none',
    '--volume={input}:/in:ro',
    `--volume=${users}:/data`,
    BUSYBOX_IMAGE,
  ];
  const once = (prefix: string[]) =>
    sandproof(
      [
        'run',
        '--only=filesystem.input-read',
        '--',
        'sh',
        '-c',
        'echo {probe} {input} >mounted; exec "$@"',
        'sh',
        ...line,
      ],
      {
        prefix,
        env: { PATH: `${tools}:${process.env.PATH}` },
      },
    );
  await once([]);
  expect(existsSync(join(tools, 'chcon.log'))).toBe(false);
  const { cwd } = await once(['unshare', '--mount', 'sh', '-c', enable, 'sh']);
  const [probe, input] = readFileSync(join(cwd, 'mounted'), 'utf8').trim().split(' ');
  // It was empty then, so all that is mounted from it has inherited the label.
  const folder = dirname(dirname(probe));
  const calls = readFileSync(join(tools, 'chcon.log'), 'utf8').split('\n').slice(0, -1);
  expect(calls[0]).toBe(`--no-dereference --type=container_file_t ${folder} `);
  for (const call of calls) expect(call).toMatch(/_t \/tmp\/sandproof-\w{8} $/);
  expect(input.startsWith(`${folder}/`)).toBe(true);
});
