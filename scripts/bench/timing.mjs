// Two commands timed in turn, so that a slow moment of the machine falls on both.
import { spawnSync } from 'node:child_process';

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Milliseconds from start to exit. A run that did not do its work is no measurement. */
export function time({ words, check = undefined }, cwd) {
  const [program, ...args] = words;
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { cwd, stdio: ['ignore', 'ignore', 'pipe'], encoding: 'utf8' });
  const elapsed = performance.now() - start;
  const problem = status === 0 ? check?.() : `it exited with ${status}: ${stderr.slice(-2000)}`;
  if (problem) throw new Error(`${words.join(' ').slice(0, 200)}: ${problem}`);
  return elapsed;
}

/** Medians, after one round that only warms the caches. A short yardstick is timed several times in each round. */
export function ratio({ work, yardstick, rounds, repeats = 1 }, cwd) {
  const [works, sticks] = [[], []];
  for (let round = 0; round <= rounds; round++) {
    const measured = Array.from({ length: repeats }, () => time(yardstick, cwd));
    const elapsed = time(work, cwd);
    if (round === 0) continue;
    sticks.push(...measured);
    works.push(elapsed);
  }
  const [slow, fast] = [median(works), median(sticks)];
  return { value: slow / fast, detail: `${Math.round(slow)} ms against ${Math.round(fast)} ms` };
}
