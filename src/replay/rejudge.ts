// Judges a report's stored observations again. No code that the report names is loaded.
import type { Check } from '../checks/check.ts';
import { withOwnChecks } from '../checks/custom/index.ts';
import { judge } from '../checks/judge.ts';
import { listed } from '../checks/verdicts.ts';
import type { Contract } from '../contract/types.ts';
import type { CheckResult, Judgement, Report } from '../evidence/report.ts';
import { barredByContract } from '../runner/admission.ts';
import { loadWithChecks } from '../runner/load.ts';

export interface Rejudged {
  id: string;
  /** `unjudged`: there is no judge for it here. `missing`: the report does not hold it. */
  state: 'agrees' | 'disagrees' | 'unjudged' | 'missing';
  detail: string;
}

export const targetsOf = ({ findings = [] }: Judgement): string[] => findings.map(({ target }) => target);

const named = ({ verdict, reason }: Judgement): string => (reason ? `${verdict} (${reason})` : verdict);

function compare(stored: CheckResult, again: Judgement): Rejudged {
  const { id } = stored;
  if (named(stored) !== named(again)) {
    const detail = `stored as ${named(stored)}, but judged again it is ${named(again)}: ${again.summary}`;
    return { id, state: 'disagrees', detail };
  }
  if (JSON.stringify(targetsOf(stored).sort()) !== JSON.stringify(targetsOf(again).sort())) {
    const detail = `its stored findings are not those of its observation, which has ${listed(targetsOf(again))}`;
    return { id, state: 'disagrees', detail };
  }
  return { id, state: 'agrees', detail: `${named(again)}: ${again.summary}` };
}

function rejudgeOne(stored: CheckResult, check: Check | undefined, contract: Contract): Rejudged {
  const { id, verdict, observation } = stored;
  if (observation === null && (verdict === 'pass' || verdict === 'fail')) {
    return { id, state: 'disagrees', detail: `stored as ${verdict} with no observation` };
  }
  if (observation === null && (verdict === 'inconclusive' || stored.reason === 'deselected')) {
    return compare(stored, stored);
  }
  if (!check) {
    const detail = contract.checks.some((own) => own.id === id)
      ? 'its judge is in a module, which is loaded only from a contract that you name with -c'
      : 'this sandproof has no such check';
    return { id, state: 'unjudged', detail };
  }
  if (check.version !== stored.version) {
    return { id, state: 'unjudged', detail: `it is version ${stored.version}, and the judge here is ${check.version}` };
  }
  if (observation !== null) return compare(stored, judge(check, observation, stored.extent, contract));
  const barred = barredByContract(check, contract, new Set([id]));
  if (barred) return compare(stored, barred);
  return { id, state: 'disagrees', detail: 'stored as skipped, but the contract gives no reason to skip it' };
}

/** `contractFile` is the user's own, and supplies the judges of its modules. */
export async function rejudge(report: Report, contractFile?: string): Promise<Rejudged[]> {
  const { declared } = report.configuration;
  const known = await withOwnChecks(declared.checks.filter(({ kind }) => kind !== 'module'));
  const own = contractFile === undefined ? [] : (await loadWithChecks(contractFile, [], process.cwd())).checks;
  const judgeOf = (id: string): Check | undefined =>
    known.find((check) => check.id === id) ?? own.find((check) => check.id === id);
  const held = new Set(report.checks.map(({ id }) => id));
  const missing = [...new Set([...known, ...declared.checks].map(({ id }) => id))].filter((id) => !held.has(id));
  return [
    ...report.checks.map((stored) => rejudgeOne(stored, judgeOf(stored.id), declared)),
    ...missing.map((id): Rejudged => ({ id, state: 'missing', detail: 'the report does not hold this check' })),
  ];
}
