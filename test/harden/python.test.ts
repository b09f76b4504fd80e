// From plain `docker run` on a Python image to a command that passes, and under which real work still does.
import { execSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { splitWords } from '../../src/base/words.ts';
import { pythonImage } from '../host/python-image.ts';
import { longTest } from '../support/long.ts';
import { inventory, sandproof, scratchFolder } from '../support/sandproof.ts';
import { changesIn, expectSettled, hardening } from './support.ts';

const JOBS = [
  "python3 -c 'import multiprocessing as m; assert m.Pool(4).map(abs, [1, -2]) == [1, 2]'",
  'python3 -m pip install --break-system-packages --no-index --find-links /wheels setuptools',
  `python3 -c 'for i in range(1500): open(f"f{i}", "w").write("x")'`,
];

function withWheel() {
  const cwd = scratchFolder({ Dockerfile: `FROM ${pythonImage()}\nCOPY wheels /wheels\n` });
  execSync('mkdir wheels && cp /usr/share/python-wheels/setuptools-*.whl wheels && docker build -q -t wheeled .', {
    cwd,
  });
  return 'wheeled';
}

longTest(
  'the jobs work under the new command, it passes, and each change is credited to checks that failed',
  async () => {
    const image = withWheel();
    const before = inventory().containers;
    const run = await hardening(JOBS, ['docker', 'run', '--rm', image]);
    expect(run.exitCode, run.said).toBe(0);
    expect(run.stdout).toMatch(/inodes [\d,]+\s+\(used\s+1,50\d\)/);
    expect(run.contract().contract.limits.inodes).toBeGreaterThan(3000);
    expect(run.contract().contract.except).toBeUndefined();
    for (const job of JOBS) expect(await run.job(job)).toMatchObject({ exitCode: 0 });
    expect(inventory().containers).toEqual(before);

    const words = splitWords(run.read('command'));
    const changes = changesIn(run.stdout);
    expect(changes.length).toBeGreaterThan(9);
    const { ids } = await sandproof(['run', '--suite', 'quick', '--', 'docker', 'run', '--rm', image]);
    const credited = changes.flatMap(({ names }) => names);
    expect(ids('pass').filter((id) => credited.includes(id))).toEqual([]);
    expect(changes).toContainEqual({ adds: ['--cap-drop=ALL'], names: ['identity.capabilities'] });
    expect((await sandproof(['run', '--', ...words], run.here)).exitCode).toBe(0);
    const gate = ['run', '-c', 'hardened/sandproof.yaml', '--baseline', 'hardened/baseline.json'];
    expect((await sandproof(gate, run.here)).exitCode).toBe(0);
    await expectSettled(run);
  },
  600_000,
);

test('the printed fixes, applied as they stand, mend their checks and break no ordinary job', async () => {
  const [image, cwd] = [withWheel(), scratchFolder()];
  const first = await sandproof(['run', '--', 'docker', 'run', '--rm', image], { cwd });
  const added = first.report.checks.filter(({ remedy }) => /^add [^(]*$/.test(remedy ?? ''));
  const flags = [...new Set(added.flatMap(({ remedy }) => splitWords(remedy).slice(1)))];
  const jobs = [...JOBS.slice(0, 2), `cd /tmp && ${JOBS[2]}`];
  writeFileSync(join(cwd, 'sandproof.json'), JSON.stringify({ version: 1, jobs }));
  const only = [...added.map(({ id }) => id), 'resources.jobs'];
  const then = await sandproof(['run', '--only', only.join(), '--', 'docker', 'run', '--rm', ...flags, image], {
    cwd,
  });
  expect(only.length).toBeGreaterThan(14);
  expect(then.ids('pass').sort(), then.troubles().join('\n')).toEqual(only.sort());
}, 300_000);
