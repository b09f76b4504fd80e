// One twin: the hardened side must pass before the weakened side's failure shows anything.
import { messageOf } from '../../base/errors.ts';
import type { Report } from '../../report/types.ts';
import type { Standing, TwinResult } from './calibration.ts';

export async function prove(
  { check, change }: { check: string; change: string },
  hardened: () => Promise<Report>,
  weakened: () => Promise<Report>,
): Promise<TwinResult> {
  const result = (standing: Standing, why: string): TwinResult => ({ change, standing, why });
  const outcomeIn = ({ checks, sandbox }: Report): { verdict: string | undefined; summary: string | undefined } => {
    const found = checks.find(({ id }) => id === check);
    return { verdict: found?.verdict, summary: sandbox.problem ?? found?.summary };
  };
  try {
    const strong = outcomeIn(await hardened());
    if (strong.verdict !== 'pass')
      return result('unproven', `the hardened fixture does not pass here: ${strong.summary}`);
    const weak = outcomeIn(await weakened());
    if (weak.verdict === 'fail') return result('proven', `caught "${change}"`);
    if (weak.verdict === 'pass') return result('cannot-fail', `the twin "${change}" passed: ${weak.summary}`);
    return result('unproven', `the twin "${change}" gave no answer: ${weak.summary}`);
  } catch (error) {
    return result('unproven', `the twin "${change}" could not be set up: ${messageOf(error).split('\n')[0]}`);
  }
}
