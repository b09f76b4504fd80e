// Sandboxes from seeds. SEEDS=FIRST-LAST chooses them; npm run test:generated tries 500.
import { expect, onTestFinished, test } from 'vitest';
import { Box } from './box.ts';
import { KINDS } from './kinds/index.ts';
import { caseOf, describeCase, shrink, tryCase } from './trial.ts';

const [first, last = first] = (process.env.SEEDS ?? '1-10').split('-').map(Number);
const cases = Array.from({ length: last - first + 1 }, (_, at) => caseOf(first + at));
const results = [];

test('there are over 40 kinds of weakness, across the seven promises', () => {
  const drawn = KINDS.filter(({ unwitnessed }) => !unwitnessed);
  expect(drawn.length).toBeGreaterThan(40);
  expect(new Set(drawn.map(({ check }) => check.split('.')[0])).size).toBe(7);
});

test('a wrong result shrinks to what causes it', async () => {
  const [cause, other] = KINDS;
  const large = { ...caseOf(1), variety: ['umask', 'uid', 'data'], weaknesses: [other, cause] };
  const isWrong = async ({ variety, weaknesses }) => variety.includes('uid') && weaknesses.includes(cause);
  expect(await shrink(large, isWrong)).toMatchObject({ variety: ['uid'], weaknesses: [cause] });
});

test('a locked folder is found to be its own also for user 65534, as whom unmapped owners appear', async () => {
  const box = Object.assign(new Box('docker', 'work'), { uid: 65534 });
  onTestFinished(() => box.dispose());
  KINDS.find(({ name }) => name === 'a locked folder that the workload owns').build(box, true);
  const { check } = await box.sandproof('--only', 'filesystem.root-readonly');
  expect(check('filesystem.root-readonly')).toMatchObject({ verdict: 'fail', summary: '/app is writable' });
});

test.each(cases.map((one) => [describeCase(one), one]))('%s', { timeout: 900_000 }, async (name, one) => {
  const result = await tryCase(one);
  results.push({ ...result, isSound: one.weaknesses.length === 0 });
  const others = result.found.filter(({ verdict, kind }) => verdict !== 'fail' && !kind.undecided);
  for (const { kind, verdict, summary } of others) console.log(`${name}: ${kind.name}: ${verdict} (${summary})`);
  for (const line of [...result.undecided, ...result.wrong]) console.log(`${name}: ${line}`);
  const unwitnessed = result.found.flatMap(({ real, kind }) => (real ? [] : kind.name));
  expect(unwitnessed, 'weaknesses whose witness showed nothing').toEqual([]);
  if (result.wrong.length === 0) return;
  const least = await shrink(one, async (smaller) => (await tryCase(smaller)).wrong.length > 0);
  expect(result.wrong, `the smallest such case is ${describeCase(least)}`).toEqual([]);
});

test('nearly every weakness gets a failure, and nearly every sound sandbox an answer', () => {
  const real = results.flatMap(({ found }) => found).filter((one) => one.real);
  const failed = real.filter(({ verdict }) => verdict === 'fail');
  const sound = results.filter(({ isSound }) => isSound);
  const undecided = sound.filter((one) => one.undecided.length > 0);
  console.log(
    `${real.length} real weaknesses of ${new Set(real.map(({ kind }) => kind)).size} kinds, of which ${failed.length} failed;`,
    `${sound.length} sound sandboxes, of which ${undecided.length} had an inconclusive check`,
  );
  // Among few seeds, one result is more than either share.
  expect(real.length - failed.length).toBeLessThanOrEqual(Math.max(2, real.length * 0.1));
  expect(undecided.length).toBeLessThanOrEqual(Math.max(1, sound.length * 0.02));
});
