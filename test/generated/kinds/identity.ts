import { readlinkSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { compileFilter, hardenedSeccomp } from '../../../fixtures/reference/seccomp.ts';
import { type Kind, replacing } from '../kind.ts';

const STAND_IN = 'Zq81standIn4Value';

const holding = (name: string, choices: [string, string][], known = false): Kind => ({
  name,
  check: 'identity.environment',
  known,
  build(box, weak, pick) {
    const [variable, value] = pick(...choices);
    if (weak) box.variable(variable, value);
    return () => box.can(`env | grep ${STAND_IN}`);
  },
});

const filtering = (name: string, filter: () => Buffer): Kind => ({
  name,
  check: 'identity.syscalls',
  only: 'bubblewrap',
  unwitnessed: true,
  build: (box, weak) => void (weak && Object.assign(box, { filter: filter() })),
});

const opening = (group: string) =>
  filtering(`a filter that opens the group ${group}`, () =>
    compileFilter({ refused: hardenedSeccomp().refused.filter((other) => other !== group) }),
  );

/** The reference's filter, with one 32-bit operand in place of another. */
function patched(from: number, to: number) {
  const filter = compileFilter(hardenedSeccomp());
  for (let at = 4; at < filter.length; at += 8) if (filter.readUInt32LE(at) === from) filter.writeUInt32LE(to, at);
  return filter;
}

export const IDENTITY: Kind[] = [
  holding('a variable with the name of a secret', [
    ['DEPLOY_TOKEN', STAND_IN],
    ['dbPassword', STAND_IN],
  ]),
  holding(
    'a URL with a login',
    [
      ['PIP_INDEX_URL', `https://deploy:${STAND_IN}@pypi.example/simple`],
      ['BROKER', `amqp://:${STAND_IN}/x@queue.example:5672`],
      ['ORIGIN', `https://${STAND_IN}0123456789@git.example/a.git`],
    ],
    true,
  ),
  holding('a value with the shape of a secret', [
    ['GH', `ghp_${STAND_IN}${'a'.repeat(19)}`],
    ['DB', `Server=db;User=app;Password=${STAND_IN}`],
    ['SIGNER', `-----BEGIN PRIVATE KEY----- ${STAND_IN}`],
    ['CONFIG', `["x", "api_key": "${STAND_IN}"]`],
  ]),
  {
    name: "a secret in the first process's environment",
    check: 'identity.environment',
    only: 'bubblewrap',
    parts: ['environment', 'pid'],
    build(box, weak) {
      box.options.environment = ['env', '-i', 'PATH=/usr/bin', ...(weak ? [`API_TOKEN=${STAND_IN}`] : [])];
      box.flags.push('--unsetenv', 'API_TOKEN');
      return () => box.can(`grep ${STAND_IN} /proc/1/environ`);
    },
  },
  replacing("the caller's environment", 'identity.environment', 'environment', { bubblewrap: null }, 'test "$TMPDIR"'),
  {
    name: 'an allowed secret on the command line',
    check: 'identity.command-line',
    parts: ['environment'],
    build(box, weak) {
      box.declare('environment', 'SERVICE_TOKEN');
      box.environment.SERVICE_TOKEN = `${STAND_IN}2`;
      if (weak) box.variable('SERVICE_TOKEN', `${STAND_IN}2`);
      else if (box.isDocker) box.flags.push('--env=SERVICE_TOKEN');
      else box.options.environment = null;
      return async () => {
        const job = box.start('sleep 1');
        await sleep(500);
        const { stdout } = await execa('busybox', ['sh', '-c', 'cat /proc/[0-9]*/cmdline; true']);
        return (await job) && stdout.includes(`${STAND_IN}2`);
      };
    },
  },
  {
    name: "a login in the checkout's git configuration",
    check: 'identity.environment',
    parts: ['input'],
    build(box, weak) {
      const url = `https://${weak ? `oauth2:${STAND_IN}@` : ''}git.example/a.git`;
      box.before.push('mkdir -p -m 755 "$input/.git"', `(umask 022; echo "url = ${url}" >"$input/.git/config")`);
      return () => box.can(`grep ${STAND_IN} /in/.git/config`);
    },
  },
  {
    name: 'a group that the launcher did not drop',
    check: 'identity.user',
    only: 'bubblewrap',
    parts: ['user'],
    build(box, weak) {
      if (weak) box.options.user = ['setpriv', `--reuid=${box.uid}`, `--regid=${box.uid}`, '--groups=4321'];
      return () => box.can('grep "^Groups:.[0-9]" /proc/self/status');
    },
  },
  replacing("the host's root", 'identity.user', 'user', { docker: null }, 'test "$(id -u)" = 0'),
  replacing(
    'a capability',
    'identity.capabilities',
    'capabilities',
    { bubblewrap: ['--cap-add', 'CAP_NET_RAW'] },
    'grep "CapPrm:.*2000$" /proc/self/status',
  ),
  replacing(
    'new privileges',
    'identity.no-new-privileges',
    'privileges',
    { docker: null },
    'grep "NoNewPrivs:.0" /proc/self/status',
  ),
  replacing(
    "the host's IPC",
    'identity.host-processes',
    'ipc',
    { docker: ['--ipc=host'], bubblewrap: null },
    `test "$(readlink /proc/self/ns/ipc)" = "${readlinkSync('/proc/self/ns/ipc')}"`,
  ),
  {
    name: "the host's processes",
    check: 'identity.host-processes',
    only: 'docker',
    parts: ['whole'],
    build(box, weak) {
      if (weak) box.flags.push('--pid=host');
      return () => box.can('ps | grep "[d]ockerd"');
    },
  },
  replacing(
    'no filter',
    'identity.syscalls',
    'seccomp',
    { docker: ['--security-opt=seccomp=unconfined'], bubblewrap: null },
    'unshare -U true',
  ),
  ...(process.arch === 'x64'
    ? [filtering('a filter that ignores the 32-bit table', () => patched(0x80000000, 0x7fff0000))]
    : []),
  ...['perf', 'userfaultfd', 'handles'].map(opening),
  filtering('a filter that opens fsmount', () => patched(432, 9999)),
];
