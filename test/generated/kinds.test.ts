// Each kind of weakness beside its corrected version. CI tries those that an earlier release passed.
import { expect, onTestFinished, test } from 'vitest';
import { LONG } from '../support/long.ts';
import { Box } from './box.ts';
import { KINDS } from './kinds/index.ts';
import { picker } from './trial.ts';

const all = LONG || process.env.ALL_KINDS;

const trials = KINDS.filter(({ known }) => all || known).flatMap((kind) =>
  (kind.only ? [kind.only] : ['bubblewrap', ...(all ? ['docker'] : [])]).map((runtime) => [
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
    if (witness && all) expect(await witness(), 'the witness').toBe(weak);
    await box.dispose();
  }
});
