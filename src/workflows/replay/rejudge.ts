import { BACKENDS } from '../../backends/index.ts';
import type { Check } from '../../checks/check.ts';
import { judge } from '../../checks/judge.ts';
import { listed } from '../../checks/verdicts.ts';
import type { SandboxSettings } from '../../contract/types.ts';
import { idOf, joinFindings } from '../../report/findings.ts';
import type { CheckResult, Judgement, Report, SandboxSummary } from '../../report/types.ts';
import { barredByContract } from '../../runner/admission.ts';
import { NEVER_NATIVE } from '../../runner/both-probes.ts';
import { loadWithChecks } from '../../runner/load.ts';
import { withOwnChecks } from '../../runner/own-checks.ts';

export interface Rejudged {
  id: string;
  /** `unjudged`: there is no judge for it here. `missing`: the report does not hold it. */
  state: 'agrees' | 'disagrees' | 'unjudged' | 'missing';
  detail: string;
}

export const findingsOf = ({ findings = [] }: Judgement): string[] => findings.map(idOf);

const named = ({ verdict, reason }: Judgement): string => (reason ? `${verdict} (${reason})` : verdict);

function compare(stored: CheckResult, again: Judgement): Rejudged {
  const { id } = stored;
  if (named(stored) !== named(again)) {
    const detail = `stored as ${named(stored)}, but judged again it is ${named(again)}: ${again.summary}`;
    return { id, state: 'disagrees', detail };
  }
  if (JSON.stringify(findingsOf(stored).sort()) !== JSON.stringify(findingsOf(again).sort())) {
    const detail = `its stored findings are not those of its observation, which has ${listed(findingsOf(again))}`;
    return { id, state: 'disagrees', detail };
  }
  return { id, state: 'agrees', detail: `${named(again)}: ${again.summary}` };
}

/** Whether this kind of sandbox can lack what the check needs. */
function mayBeUnsupported(
  { id, needs }: Check,
  { backend, lacks }: SandboxSummary,
  { remote, language }: SandboxSettings,
): boolean {
  if ((remote && (needs.host || needs.processes || needs.folders)) || (language && id === NEVER_NATIVE)) return true;
  const kind = BACKENDS.find(({ names }) => names.includes(backend));
  return Boolean((needs.launcher && kind?.byRequest) || needs.uses?.some((feature) => lacks.includes(feature)));
}

/** Today's judgement of a stored check, or why there is none. One that rightly has no observation stands as it is. */
export function judgeStored(
  stored: CheckResult,
  check: Check | undefined,
  { configuration: { declared }, sandbox }: Report,
): Judgement | Omit<Rejudged, 'id'> {
  const { id, verdict, reason, observation } = stored;
  if (observation === null && (verdict === 'pass' || verdict === 'fail')) {
    return { state: 'disagrees', detail: `stored as ${verdict} with no observation` };
  }
  if (observation === null && (verdict === 'inconclusive' || reason === 'deselected')) return stored;
  if (!check) {
    const detail = declared.checks.some((own) => own.id === id)
      ? 'its judge is in a module, which is loaded only from a contract that you name with -c'
      : 'this sandproof has no such check';
    return { state: 'unjudged', detail };
  }
  if (check.version !== stored.version) {
    return { state: 'unjudged', detail: `it is version ${stored.version}, and the judge here is ${check.version}` };
  }
  if (stored.altered) return { state: 'unjudged', detail: 'its verdict rests on a secret, which was not stored' };
  if (observation !== null) {
    const again = judge(check, observation, stored.extent, declared);
    const second = stored.native && judge(check, stored.native.observation, stored.native.extent, declared);
    return second ? { ...again, findings: joinFindings(again, second) } : again;
  }
  if (reason === 'unsupported' && mayBeUnsupported(check, sandbox, declared.sandbox)) return stored;
  const barred = barredByContract(check, declared, new Set([id]));
  return barred ?? { state: 'disagrees', detail: 'stored as skipped, but the contract gives no reason to skip it' };
}

function rejudgeOne(stored: CheckResult, check: Check | undefined, report: Report): Rejudged {
  const again = judgeStored(stored, check, report);
  return 'verdict' in again ? compare(stored, again) : { id: stored.id, ...again };
}

/** The checks that a report's own contract gives, and those of `contractFile`, which alone may load a module. */
export async function judgesFor(
  { configuration }: Report,
  contractFile?: string,
): Promise<Record<'known' | 'own', readonly Check[]>> {
  return {
    known: await withOwnChecks(configuration.declared.checks.filter(({ kind }) => kind !== 'module')),
    own: contractFile === undefined ? [] : (await loadWithChecks(contractFile, [], process.cwd())).checks,
  };
}

export async function rejudge(report: Report, contractFile?: string): Promise<Rejudged[]> {
  const { declared } = report.configuration;
  const { known, own } = await judgesFor(report, contractFile);
  const judgeOf = (id: string): Check | undefined =>
    known.find((check) => check.id === id) ?? own.find((check) => check.id === id);
  const held = new Set(report.checks.map(({ id }) => id));
  const missing = [...new Set([...known, ...declared.checks].map(({ id }) => id))].filter((id) => !held.has(id));
  return [
    ...report.checks.map((stored) => rejudgeOne(stored, judgeOf(stored.id), report)),
    ...missing.map((id): Rejudged => ({ id, state: 'missing', detail: 'the report does not hold this check' })),
  ];
}
