// A report as SARIF 2.1.0, within what GitHub's code scanning asks for.
import { createHash } from 'node:crypto';
import { groupBy } from '../base/distinct.ts';
import { json, markdown, plain, plainLines } from '../base/escape.ts';
import type { CheckDescription } from '../checks/check.ts';
import type { Report, Severity } from '../report/types.ts';
import { joinBlocks, labelled } from './markdown-parts.ts';
import { type Problem, problemsOf, type Rule } from './sarif-problems.ts';

export interface SarifOptions {
  /** The file that results point to, relative to the repository. The default is sandproof.yaml. */
  contractFile?: string;
  /** From `describeChecks()`. Without them, a rule's help is the title and the remedy in the report. */
  descriptions?: CheckDescription[];
}

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
/** GitHub's limit for a rule's descriptions. */
const LONGEST_DESCRIPTION = 1024;
/** GitHub reads a rule's severity from a score: critical is above 9, high from 7 and medium from 4. */
const SCORES: Record<Severity, number> = { critical: 9.5, high: 8, medium: 5.5, low: 2 };
const FIRST_LINE = { startLine: 1, startColumn: 1, endLine: 1, endColumn: 1 };

const description = (text: string): { text: string } => ({
  text: plain(text)
    .slice(0, LONGEST_DESCRIPTION)
    .replace(/\p{Cs}$/u, ''),
});

/** In a SARIF message, brackets make links and braces make placeholders. */
function messageText(lines: string[]): string {
  return lines
    .flatMap(plainLines)
    .join('\n')
    .replace(/[\\[\]]/g, '\\$&')
    .replace(/[{}]/g, '$&$&');
}

function descriptor({ id, title, method, help, tags, severity }: Rule): object {
  return {
    id: plain(id),
    shortDescription: description(title),
    fullDescription: description(method),
    help: {
      text: [method, ...help.map(([label, text]) => `${label}: ${text}`)].map(plain).join('\n\n'),
      markdown: joinBlocks([markdown(method), ...help.map(([label, text]) => labelled(label, text))]),
    },
    defaultConfiguration: { level: 'error' },
    properties: {
      tags: ['sandbox', ...tags.map(plain), ...(severity ? ['security'] : [])],
      ...(severity && { 'security-severity': SCORES[severity].toFixed(1) }),
    },
  };
}

/** As in GitHub's own fingerprints, a number after the hash tells equal ones apart. */
function fingerprinted(problems: Problem[], sandbox: string): [Problem, string][] {
  const hashOf = ({ rule, identity }: Problem): string =>
    createHash('sha256')
      .update(JSON.stringify([sandbox, rule.id, identity]))
      .digest('hex')
      .slice(0, 16);
  return groupBy(problems, hashOf).flatMap((alike) =>
    alike.map((problem, index): [Problem, string] => [problem, `${hashOf(problem)}:${index + 1}`]),
  );
}

export function renderSarif(report: Report, { contractFile, descriptions = [] }: SarifOptions = {}): string {
  const problems = problemsOf(report, descriptions);
  const rules = groupBy(problems, ({ rule }) => rule.id).map(([{ rule }]) => rule);
  const uri = (contractFile ?? 'sandproof.yaml').split('/').map(encodeURIComponent).join('/');
  const results = fingerprinted(problems, report.name).map(([{ rule, level, lines, item }, fingerprint]) => ({
    ruleId: plain(rule.id),
    ruleIndex: rules.findIndex(({ id }) => id === rule.id),
    level,
    ...(rule.severity &&
      item && { rank: SCORES[rule.severity] * 10, properties: { severity: rule.severity, item: plain(item) } }),
    message: { text: messageText(lines) },
    locations: [{ physicalLocation: { artifactLocation: { uri }, region: FIRST_LINE } }],
    partialFingerprints: { primaryLocationLineHash: fingerprint },
  }));
  const { version } = report.configuration.harness;
  const run = {
    tool: {
      driver: {
        name: 'sandproof',
        ...(typeof version === 'string' && { version: plain(version) }),
        rules: rules.map(descriptor),
      },
    },
    // GitHub takes what comes before the last slash as the category, which keeps two sandboxes' alerts apart.
    automationDetails: { id: `sandproof/${plain(report.name)}/` },
    invocations: [{ executionSuccessful: report.sandbox.started && !report.run.interrupted }],
    results,
    properties: { fingerprint: plain(report.configuration.fingerprint) },
  };
  return json({ $schema: SCHEMA, version: '2.1.0', runs: [run] });
}
