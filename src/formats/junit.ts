// A report as JUnit XML: a suite for each promise, and a case for each check, and a suite for drift.

import { plainLines, xml } from '../base/escape.ts';
import type { CheckResult, Drift, Report, Verdict } from '../report/types.ts';
import { flipOf, settingLine } from './drift-wording.ts';
import { adviceOf, byPromise, caveatsOf, evidenceOf, furtherFindings } from './wording.ts';

type Attributes = Record<string, string | number>;

const OUTCOMES: Record<Exclude<Verdict, 'pass'>, string> = {
  fail: 'failure',
  inconclusive: 'error',
  skipped: 'skipped',
};

const seconds = (milliseconds: number): string => (milliseconds / 1000).toFixed(3);

function open(name: string, attributes: Attributes): string {
  return [`<${name}`, ...Object.entries(attributes).map(([key, value]) => `${key}="${xml(String(value))}"`)].join(' ');
}

function element(name: string, attributes: Attributes, children: string[] = []): string[] {
  if (children.length === 0) return [`${open(name, attributes)}/>`];
  return [`${open(name, attributes)}>`, ...children.map((child) => `  ${child}`), `</${name}>`];
}

function textElement(name: string, attributes: Attributes, lines: string[]): string {
  return `${open(name, attributes)}>${lines.flatMap(plainLines).map(xml).join('\n')}</${name}>`;
}

function totals(checks: { verdict: Verdict }[]): Attributes {
  const count = (wanted: Verdict): number => checks.filter(({ verdict }) => verdict === wanted).length;
  return { tests: checks.length, failures: count('fail'), errors: count('inconclusive'), skipped: count('skipped') };
}

function testCase(check: CheckResult): string[] {
  const { verdict, summary } = check;
  const advice = adviceOf(check);
  const lines = [
    summary,
    ...furtherFindings(check),
    ...evidenceOf(check),
    ...(advice ? [`${advice.label}: ${advice.text}`] : []),
  ];
  const attributes: Attributes =
    verdict === 'skipped' ? { message: `${check.reason ?? verdict}: ${summary}` } : { message: summary, type: verdict };
  const outcome =
    verdict === 'pass' ? textElement('system-out', {}, lines) : textElement(OUTCOMES[verdict], attributes, lines);
  return element(
    'testcase',
    { name: check.id, classname: `sandproof.${check.promise}`, time: seconds(check.durationMs) },
    [outcome],
  );
}

/** One case whatever the reasons, so that a CI server can follow it from run to run. */
function driftCase({ baseline, reasons, verdicts, settings, known }: Drift): string[] {
  const lines = [
    ...reasons,
    `baseline: ${baseline.name}, ${baseline.fingerprint}`,
    ...verdicts.map((change) => `${change.id}: ${flipOf(change)}`),
    ...settings.map((change) => `${settingLine(change)} (${change.direction})`),
    ...(known.length > 0 ? [`already in the baseline: ${known.join(', ')}`] : []),
  ];
  const [message] = reasons;
  return element('testcase', { name: 'drift', classname: 'sandproof.drift', time: seconds(0) }, [
    message === undefined
      ? textElement('system-out', {}, lines)
      : textElement('failure', { message, type: 'drift' }, lines),
  ]);
}

export function renderJunit(report: Report): string {
  const properties = [
    { label: 'sandbox', text: report.name },
    { label: 'fingerprint', text: report.configuration.fingerprint },
    ...caveatsOf(report),
  ].flatMap(({ label, text }) => element('property', { name: label, value: text }));
  const { problem } = report.sandbox;
  // The format's timestamps have neither fractions nor a zone.
  const timestamp = report.run.startedAt.slice(0, 19);
  const suites = byPromise(report.checks).flatMap(([promise, checks]) => {
    const time = seconds(checks.reduce((total, { durationMs }) => total + durationMs, 0));
    return element('testsuite', { name: promise, ...totals(checks), time, timestamp }, [
      ...element('properties', {}, properties),
      ...checks.flatMap(testCase),
      ...(problem ? [textElement('system-err', {}, [problem])] : []),
    ]);
  });
  const { drift } = report;
  const gate: { verdict: Verdict }[] = drift ? [{ verdict: drift.reasons.length > 0 ? 'fail' : 'pass' }] : [];
  if (drift) {
    suites.push(
      ...element('testsuite', { name: 'drift', ...totals(gate), time: seconds(0), timestamp }, driftCase(drift)),
    );
  }
  const root = {
    name: `sandproof: ${report.name}`,
    ...totals([...report.checks, ...gate]),
    time: seconds(report.run.durationMs),
  };
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...element('testsuites', root, suites), ''].join('\n');
}
