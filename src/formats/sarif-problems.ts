// What a report has to tell a code scanner: its failures, its open questions and its drift. Nothing is escaped yet.
import type { CheckDescription } from '../checks/check.ts';
import { idOf } from '../report/findings.ts';
import type { CheckResult, Report, Severity } from '../report/types.ts';
import { failures, headlineOf, type Item, idsOf, openQuestions } from './ranking.ts';
import { adviceOf, evidenceOf } from './wording.ts';

export interface Rule {
  id: string;
  title: string;
  method: string;
  /** Labelled paragraphs. */
  help: [string, string][];
  tags: string[];
  severity?: Severity | undefined;
}

export interface Problem {
  rule: Rule;
  level: 'error' | 'warning';
  lines: string[];
  /** What tells it from the rule's other problems, and stays the same from run to run. */
  identity: string;
  /** The problems of one item have one fix, and it is named after its first check. */
  item?: string;
}

const START: Rule = {
  id: 'sandbox-start',
  title: 'The sandbox starts the probe',
  method: 'No check runs until the probe has answered from inside the sandbox.',
  help: [['Fix', 'the message says what was tried; "sandproof doctor" says what this machine can test']],
  tags: [],
};

const DRIFT: Rule = {
  id: 'drift',
  title: 'The sandbox is no weaker than its baseline',
  method: "The run's verdicts and effective configuration are compared with the baseline's.",
  help: [['Fix', 'undo the change, or review it and commit a new baseline']],
  tags: ['drift'],
};

/** A contract's own check has no description here, so the report speaks for it. */
function ruleOf(check: CheckResult, { sandbox }: Report, descriptions: CheckDescription[]): Rule {
  const described = descriptions.find(({ id }) => id === check.id);
  const help = {
    Fix: described?.remedy ?? check.remedy,
    [`Fix on ${sandbox.runtime}`]: new Map(Object.entries(described?.remedies ?? {})).get(sandbox.runtime),
    'Still assumed when it passes': described?.remains,
  };
  return {
    id: check.id,
    title: check.title,
    method: described?.method ?? check.title,
    help: Object.entries(help).flatMap(([label, text]): [string, string][] => (text ? [[label, text]] : [])),
    tags: [check.promise],
    severity: check.severity,
  };
}

function checkProblems(check: CheckResult, item: Item, rule: Rule, { drift }: Report): Problem[] {
  const advice = adviceOf(check);
  const others = check.verdict === 'fail' ? item.filter((other) => other !== check) : [];
  const context = [
    ...(check.severity ? [`${check.severity}: ${headlineOf(check)}.`] : []),
    ...evidenceOf(check),
    ...(drift?.known.includes(check.id) ? ['Already in the baseline.'] : []),
    ...(advice ? [`${advice.label}: ${advice.text}`] : []),
    ...(others.length > 0 ? [`The same fix mends ${idsOf(others)}.`] : []),
  ];
  if (check.verdict === 'inconclusive') {
    return [
      { rule, level: 'warning', lines: [`inconclusive: ${check.summary}`, ...context], identity: 'inconclusive' },
    ];
  }
  const findings = check.findings?.map((finding) => [idOf(finding), finding.message] as const) ?? [];
  return (findings.length > 0 ? findings : [['', check.summary]]).map(([id, message]) => ({
    rule,
    level: 'error' as const,
    lines: [message, ...context],
    identity: `fail ${id}`,
    item: item[0].id,
  }));
}

export function problemsOf(report: Report, descriptions: CheckDescription[]): Problem[] {
  const { started, problem } = report.sandbox;
  const start: Problem = {
    rule: START,
    level: 'warning',
    lines: [`the sandbox did not start: ${problem ?? 'the probe did not answer'}`],
    identity: '',
  };
  const checks = [...failures(report), ...openQuestions(report)].flatMap((item) =>
    item.flatMap((check) => checkProblems(check, item, ruleOf(check, report, descriptions), report)),
  );
  const drift = (report.drift?.causes ?? []).map(
    ({ kind, key }, index): Problem => ({
      rule: DRIFT,
      level: 'error',
      lines: [report.drift?.reasons[index] ?? key],
      identity: `${kind}:${key}`,
    }),
  );
  return [...(started ? [] : [start]), ...checks, ...drift];
}
