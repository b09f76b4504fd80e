// Each kind of weakness beside its corrected version.
import { expect, onTestFinished, test } from 'vitest';
import { Box } from './box.ts';
import { KINDS } from './kinds/index.ts';
import { picker } from './trial.ts';

const trials = KINDS.flatMap((kind) =>
  (kind.only ? [kind.only] : ['bubblewrap', 'docker']).map((runtime) => [kind.check, runtime, kind.name, kind]),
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
