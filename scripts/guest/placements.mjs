// The built command on the reference, started from the kinds of cgroup that a systemd machine gives people.
import { chmodSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../src/base/package.ts';

const CHECKS = ['resources.processes', 'resources.memory', 'resources.cpu'];
const AS_USER = 'setpriv --reuid=1000 --regid=1000 --clear-groups env HOME=/tmp XDG_RUNTIME_DIR=/run/user/1000'.split(
  ' ',
);
/** As a login makes one: root's, not delegated, and with the shell still in it. */
const sessionOf = (uid) => [
  'systemd-run',
  '--quiet',
  '--scope',
  `--slice=user-${uid}.slice`,
  'sh',
  '-c',
  '"$@"; exit',
  'sh',
];

async function reportBehind(prefix, contract) {
  const [program, ...words] = prefix;
  const cwd = mkdtempSync('/tmp/placement-');
  chmodSync(cwd, 0o777);
  writeFileSync(join(cwd, 'sandproof.json'), JSON.stringify(contract));
  const command = [process.execPath, packageFile('dist/cli.js'), 'run', '--only', CHECKS.join()];
  const { exitCode, all } = await execa(program, [...words, ...command], { cwd, reject: false, all: true });
  if (!all.includes('resources.')) throw new Error(`${program} exited with ${exitCode}: ${all}`);
  return JSON.parse(readFileSync(join(cwd, 'reports/report.json'), 'utf8'));
}

export async function* placements(contract, delegate) {
  // A user's manager may not move a process out of a session itself, and asks the system's over the bus.
  await execa('systemctl', ['start', 'dbus.service']);
  await execa('systemctl', ['start', 'user@1000.service']);
  /** @type {[name: string, prefix: string[], expected: string, advice?: string][]} */
  const cases = [
    // An rlimit stands in for the pids controller. Nothing can for the other two, and the launcher must say what to run.
    ['root in a session', sessionOf(0), 'pass fail fail', 'delegate.sh'],
    ['root in a session, behind delegate.sh', [...sessionOf(0), delegate], 'pass pass pass'],
    ['a user in a session, behind delegate.sh', [...sessionOf(1000), ...AS_USER, delegate], 'pass pass pass'],
  ];
  for (const [name, prefix, expected, advice] of cases) {
    const report = await reportBehind(prefix, contract);
    const results = CHECKS.map((id) => report.checks.find((check) => check.id === id));
    const verdicts = results.map(({ verdict }) => verdict).join(' ');
    const advised = !advice || JSON.stringify(report).includes(advice);
    const held = verdicts === expected && advised && report.run.leftovers.length === 0;
    yield [held, `${name}: ${verdicts} [${results.map(({ summary }) => summary).join(' | ')}]`];
  }

  const limited = ['-p', 'MemoryMax=1G', '-p', 'TasksMax=500', '-p', 'CPUQuota=150%'];
  const show = 'cd "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/.." && echo $PWD $(cat memory.max pids.max cpu.max)';
  const [program, ...words] = sessionOf(0).toSpliced(1, 0, ...limited);
  const { stdout } = await execa(program, [...words, delegate, 'sh', '-c', show]);
  const kept = /\/user-0\.slice\/\S+ 1073741824 500 150000 100000$/.test(stdout);
  yield [kept, `delegate.sh keeps the caller's slice and limits: ${stdout}`];
}
