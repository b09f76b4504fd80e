// A report as JUnit XML: a suite for each promise, and a case for each check.
import type { CheckResult, Report, Verdict } from '../evidence/report.ts';
import { plainLines, xml } from './escape.ts';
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

function totals(checks: CheckResult[]): Attributes {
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

export function renderJunit(report: Report): string {
  const properties = [
    { label: 'sandbox', text: report.name },
    { label: 'fingerprint', text: report.configuration.fingerprint },
    ...caveatsOf(report),
  ].flatMap(({ label, text }) => element('property', { name: label, value: text }));
  const { problem } = report.sandbox;
  const suites = byPromise(report.checks).flatMap(([promise, checks]) => {
    const time = seconds(checks.reduce((total, { durationMs }) => total + durationMs, 0));
    // The format's timestamps have neither fractions nor a zone.
    const timestamp = report.run.startedAt.slice(0, 19);
    return element('testsuite', { name: promise, ...totals(checks), time, timestamp }, [
      ...element('properties', {}, properties),
      ...checks.flatMap(testCase),
      ...(problem ? [textElement('system-err', {}, [problem])] : []),
    ]);
  });
  const root = { name: `sandproof: ${report.name}`, ...totals(report.checks), time: seconds(report.run.durationMs) };
  return ['<?xml version="1.0" encoding="UTF-8"?>', ...element('testsuites', root, suites), ''].join('\n');
}
