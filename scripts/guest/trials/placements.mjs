// The built command on the reference, started from the kinds of cgroup that a systemd machine gives people.
import { execa } from 'execa';
import { Fixture } from '../../../src/workflows/calibrate/twins/fixture.ts';
import { AS_ROOT, AS_USER, DELEGATE, newFolder, patience, request, runContract } from './common.mjs';

const CHECKS = ['resources.processes', 'resources.memory', 'resources.cpu'];

export async function* placements() {
  const { document } = new Fixture('bubblewrap', { standIn: newFolder(), image: request.image, deadline: patience });
  /** @type {[name: string, prefix: string[], expected: string, advice?: string][]} */
  const cases = [
    // An rlimit stands in for the pids controller. Nothing can for the other two, and the launcher must say what to run.
    ['root in a session', AS_ROOT, 'pass fail fail', 'delegate.sh'],
    ['root in a session, behind delegate.sh', [...AS_ROOT, DELEGATE], 'pass pass pass'],
    ['a user in a session, behind delegate.sh', [...AS_USER, DELEGATE], 'pass pass pass'],
  ];
  for (const [name, prefix, expected, advice] of cases) {
    const { report, check } = await runContract(prefix, document, `--only=${CHECKS.join()}`);
    const results = CHECKS.map(check);
    const verdicts = results.map(({ verdict }) => verdict).join(' ');
    const advised = !advice || JSON.stringify(report).includes(advice);
    const held = verdicts === expected && advised && report.run.leftovers.length === 0;
    yield [held, `${name}: ${verdicts} [${results.map(({ summary }) => summary).join(' | ')}]`];
  }

  const limited = ['-p', 'MemoryMax=1G', '-p', 'TasksMax=500', '-p', 'CPUQuota=150%'];
  const show = 'cd "/sys/fs/cgroup$(cut -d: -f3 /proc/self/cgroup)/.." && echo $PWD $(cat memory.max pids.max cpu.max)';
  const [program, ...words] = AS_ROOT.toSpliced(1, 0, ...limited);
  const { stdout } = await execa(program, [...words, DELEGATE, 'sh', '-c', show]);
  const kept = /\/user-0\.slice\/\S+ 1073741824 500 150000 100000$/.test(stdout);
  yield [kept, `delegate.sh keeps the caller's slice and limits: ${stdout}`];
}
