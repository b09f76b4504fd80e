// Each kind of weakness beside its corrected version.
import { expect, onTestFinished, test } from 'vitest';
import { LONG } from '../support/long.ts';
import { Box } from './box.ts';
import { KINDS } from './kinds/index.ts';
import { picker } from './trial.ts';

const RUNTIMES = ['bubblewrap', 'docker'];

// A kind that suits both runtimes is tried on both by test:long, and otherwise on each in turn.
const trials = KINDS.flatMap((kind, index) =>
  (kind.only ? [kind.only] : LONG ? RUNTIMES : [RUNTIMES[index % 2]]).map((runtime) => [
    kind.check,
    runtime,
    kind.name,
    kind,
  ]),
);

test.each(trials)('%s on %s: %s', async (id, runtime, _, kind) => {
  for (const weak of [true, false]) {
    const box = new Box(runtime);
    onTestFinished(() => box.dispose());
    const witness = kind.build(box, weak, picker(0, kind.name));
    const { check, stderr, report } = await box.sandproof('--only', id);
    expect(report?.sandbox.problem, stderr).toBeNull();
    const expected = weak ? (kind.undecided ? /^inconclusive/ : /^fail/) : /^pass/;
    expect(`${check(id).verdict}: ${check(id).summary}`).toMatch(expected);
    expect(report.run.leftovers).toEqual([]);
    if (witness) expect(await witness(), 'the witness').toBe(weak);
    await box.dispose();
  }
});
