// From a seed to a sandbox, and from that to what sandproof and the witnesses say of it.
import { createHash } from 'node:crypto';
import { suiteMembers } from '../../src/runner/selection.ts';
import { Box, type Runtime } from './box.ts';
import type { Kind, Pick } from './kind.ts';
import { KINDS } from './kinds/index.ts';
import { VARIETY } from './variety.ts';

export interface Case {
  seed: number;
  runtime: Runtime;
  variety: string[];
  weaknesses: Kind[];
  full: boolean;
}

/** Each name has a stream of its own, so that leaving one part out changes no other. */
export function picker(seed: number, name: string): Pick {
  let drawn = 0;
  return (...choices) =>
    choices[createHash('sha256').update(`${seed} ${name} ${drawn++}`).digest().readUInt32BE() % choices.length];
}

const clash = ({ parts: one = [] }: Kind, { parts: other = [] }: Kind) =>
  [...one, ...other].includes('whole') || one.some((part) => other.includes(part));

export function caseOf(seed: number): Case {
  const pick = picker(seed, 'case');
  const runtime = pick<Runtime>('docker', 'bubblewrap');
  const weaknesses: Kind[] = [];
  for (let wanted = pick(0, 0, 1, 1, 2, 3); wanted > 0; wanted--) {
    const fitting = KINDS.filter(
      (kind) =>
        !kind.unwitnessed &&
        (kind.only ?? runtime) === runtime &&
        weaknesses.every((other) => other !== kind && !clash(kind, other)),
    );
    if (fitting.length > 0) weaknesses.push(pick(...fitting));
  }
  return {
    seed,
    runtime,
    variety: Object.keys(VARIETY).filter(() => pick(true, false, false)),
    weaknesses,
    full: seed % 10 === 0,
  };
}

export const describeCase = ({ seed, runtime, variety, weaknesses }: Case) =>
  `seed ${seed}, ${runtime}, with [${variety.join(', ')}] and [${weaknesses.map(({ name }) => name).join('; ')}]`;

export async function tryCase({ seed, runtime, variety, weaknesses, full }: Case) {
  const box = new Box(runtime, variety.length > 0 ? picker(seed, 'folder')('work', 'my work', 'wörk') : 'work');
  try {
    for (const name of variety) VARIETY[name](box, picker(seed, name));
    const witnesses = weaknesses.map((kind) => kind.build(box, true, picker(seed, kind.name)));
    const only = [...suiteMembers('quick'), ...weaknesses.map(({ check }) => check)].join();
    const { report, check, stderr } = await box.sandproof(...(full ? [] : ['--only', only]));
    if (!report?.sandbox.started) throw new Error(`seed ${seed} did not start: ${report?.sandbox.problem ?? stderr}`);
    const found = [];
    for (const [at, kind] of weaknesses.entries()) {
      const { verdict, summary } = check(kind.check);
      found.push({ kind, verdict, summary, real: await witnesses[at]() });
    }
    const withVerdict = (verdict) =>
      report.checks.flatMap((one) => (one.verdict === verdict ? `${one.id}: ${one.summary}` : []));
    const isSound = weaknesses.length === 0;
    const passed = found.filter(({ real, verdict }) => real && verdict === 'pass');
    return {
      found,
      undecided: isSound ? withVerdict('inconclusive') : [],
      wrong: isSound ? withVerdict('fail') : passed.map(({ kind }) => `${kind.check} passed: ${kind.name}`),
    };
  } finally {
    await box.dispose();
  }
}

/** Leaves out one part after another, for as long as the result stays wrong. */
export async function shrink(given: Case, isWrong: (one: Case) => Promise<boolean>): Promise<Case> {
  let least = given;
  for (const key of ['weaknesses', 'variety']) {
    for (const part of given[key]) {
      const smaller = { ...least, [key]: least[key].filter((other) => other !== part) };
      if (await isWrong(smaller)) least = smaller;
    }
  }
  return least;
}
