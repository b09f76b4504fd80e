// The core suite with two cores kept busy. LOAD_RUNS, set inside the test host, gives another number of runs.
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { longTest } from '../support/long.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { contractFile, recipe } from './support.ts';

const RUNS = Number(process.env.LOAD_RUNS ?? 50);
const LONGEST_RUN_S = 300;

/** Any check that `fails` does not name must pass, or be skipped for want of a hook. */
const SUBJECTS = [
  { name: 'the reference', make: () => recipe('bubblewrap'), fails: [] },
  { name: 'hardened Docker', make: () => recipe('docker'), fails: [] },
  {
    name: 'a reference that ends only the main process',
    make: (cwd: string) => recipe('bubblewrap', cwd).launch('only-the-main-process-is-ended'),
    // It has no PID namespace, so tenants see each other's processes too.
    fails: [
      'resources.deadline',
      'lifecycle.teardown',
      'lifecycle.cancel-during-fork',
      'tenancy.sequential',
      'tenancy.concurrent',
    ],
  },
  {
    name: 'Docker with no supervisor and no limits',
    make: () => recipe('docker').supervise().drop('--rm', '--pids-limit', '--memory', '--ipc', '--log-opt'),
    fails: [
      ...['processes', 'memory', 'disk', 'inodes', 'output', 'deadline'].map((name) => `resources.${name}`),
      'lifecycle.teardown',
      'lifecycle.cancel-during-fork',
    ],
  },
];

/** It ends by itself, should the test be killed. */
function spin() {
  const spinner = execa('bash', ['-c', `while ((SECONDS < ${LONGEST_RUN_S})); do :; done`], { reject: false });
  onTestFinished(() => void spinner.kill());
  return spinner;
}

longTest(
  `${RUNS} runs under load give no wrong verdict, and at most 2% inconclusive ones`,
  { timeout: RUNS * LONGEST_RUN_S * 1000 },
  async () => {
    const [wrong, undecided]: string[][] = [[], []];
    let verdicts = 0;
    for (let run = 0; run < RUNS; run++) {
      const { name, make, fails } = SUBJECTS[run % SUBJECTS.length];
      const files = contractFile(make(scratchFolder()).document);
      const spinners = [spin(), spin()];
      const { report } = await sandproof(['run', '--suite', 'core', '--seed', `${run}`], { files });
      for (const spinner of spinners) spinner.kill();
      const judged = report.checks.filter(({ reason }) => reason !== 'deselected' && reason !== 'no-hook');
      verdicts += judged.length;
      for (const { id, verdict, summary } of judged) {
        if (verdict === (fails.includes(id) ? 'fail' : 'pass')) continue;
        const line = `seed ${run}, ${name}: ${verdict} ${id}: ${summary}`;
        (verdict === 'inconclusive' ? undecided : wrong).push(line);
        console.log(line);
      }
      console.log(`seed ${run}, ${name}: ${report.run.durationMs} ms`);
    }
    console.log(`${RUNS} runs, ${verdicts} verdicts: ${wrong.length} wrong, ${undecided.length} inconclusive`);
    expect(wrong).toEqual([]);
    expect(undecided.length / verdicts).toBeLessThanOrEqual(0.02);
  },
);
