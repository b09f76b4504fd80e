// A report as a Markdown page, for a job summary or a review.

import { codeBlock, markdown } from '../base/escape.ts';
import { joinWords } from '../base/words.ts';
import { formatAmount } from '../contract/units.ts';
import type { CheckResult, Report } from '../report/types.ts';
import { driftSection } from './markdown-drift.ts';
import { joinBlocks, labelled, list, section, table } from './markdown-parts.ts';
import { ownershipOf } from './owners.ts';
import { failures, headlineOf, type Item, idsOf, openQuestions, untestedEssentials } from './ranking.ts';
import { agentNotes, rankedRules } from './rule-wording.ts';
import * as say from './wording.ts';
import { noticesOf } from './wording.ts';

function heading(report: Report): string {
  const { run, sandbox } = report;
  const counts = say.countsOf(report).map(({ text }) => text);
  return section(
    1,
    `sandproof: ${report.name}`,
    `**${markdown(counts.join(', '))}**`,
    ...say.caveatsOf(report).map(({ label, text }) => labelled(label, text)),
    codeBlock(joinWords(sandbox.command)),
    list([
      `Runtime: ${say.runtimeOf(report)}`,
      ...(sandbox.delivery ? [`Probe delivery: ${sandbox.delivery}`] : []),
      `Run: ${run.id} at ${run.startedAt}, ${formatAmount(run.durationMs, 'milliseconds')}, suite ${run.suite}, seed ${run.seed}`,
      `Fingerprint: ${report.configuration.fingerprint}`,
    ]),
  );
}

function inFull(report: Report, item: Item): string {
  const [lead] = item;
  const advice = say.adviceOf(lead);
  const seen = item.flatMap((check) => [
    labelled(`${check.id}, promised of the ${check.subject}`, check.title),
    list([check.summary, ...say.furtherFindings(check)]),
    markdown(say.evidenceOf(check).join(' ')),
    check.next && check.next !== lead.next ? labelled('next', check.next) : '',
    ...(check.verdict === 'fail' ? ownershipOf(report.configuration.declared, check.id) : []).map(({ label, text }) =>
      labelled(label, text),
    ),
  ]);
  const title = lead.severity ? `${lead.severity.toUpperCase()}: ${headlineOf(lead)} (${idsOf(item)})` : idsOf(item);
  return section(3, title, ...seen, advice ? labelled(advice.label, advice.text) : '');
}

function checkTable(checks: CheckResult[]): string {
  const rows = say
    .byPromise(checks)
    .flatMap(([, group]) => group)
    .map(({ id, verdict, summary, notes = [], basis, subject }) => [
      id,
      verdict === 'fail' ? 'FAIL' : verdict,
      (verdict === 'pass' ? [summary, ...notes] : [summary]).join('; '),
      basis ?? '',
      subject,
    ]);
  return table(['Check', 'Verdict', 'Result', 'Basis', 'Subject'], rows);
}

function measurementTable(checks: CheckResult[]): string {
  const rows = checks.flatMap(({ id, measurements = [] }) =>
    measurements.map(({ target, unit, limit, reached, response, released }) => [
      id,
      target,
      limit === null ? 'none' : formatAmount(limit, unit),
      formatAmount(reached, unit),
      response,
      released === null ? 'not seen' : released ? 'yes' : 'no',
    ]),
  );
  return table(['Check', 'Target', 'Limit', 'Reached', 'Response', 'Released'], rows);
}

function gapTable(report: Report): string {
  const rows = say
    .gapsOf(report)
    .map(({ ids, reason, summary, next }) => [ids.join(', '), reason, summary, next ?? '']);
  const left = say.deselected(report).map(({ id }) => id);
  if (left.length > 0) rows.push([left.join(', '), 'deselected', '', '']);
  return table(['Checks', 'Reason', 'Why', 'Next'], rows);
}

/** One row for each setting, by its dotted name. A list of records gets a row for each record. */
function settingRows(value: unknown, name = ''): string[][] {
  if (typeof value !== 'object' || value === null) return [[name, value === null ? 'none' : String(value)]];
  if (Object.keys(value).length === 0) return name ? [[name, 'none']] : [];
  if (!Array.isArray(value)) {
    return Object.entries(value).flatMap(([key, entry]) => settingRows(entry, name ? `${name}.${key}` : key));
  }
  if (value.every((entry) => typeof entry !== 'object')) return [[name, joinWords(value.map(String))]];
  const inline = (entry: unknown): string =>
    settingRows(entry)
      .map(([key, text]) => (key ? `${key}: ${text}` : text))
      .join(', ');
  return value.map((entry, index) => [`${name}.${index + 1}`, inline(entry)]);
}

function configuration({ configuration: views }: Report): string {
  const view = (title: string, settings: object | null): string =>
    section(3, title, settings ? table(['Setting', 'Value'], settingRows(settings)) : 'Not available.');
  const { supervisor, image, host, harness } = views;
  return section(
    2,
    'Configuration',
    section(3, 'Where the views disagree', list(views.disagreements.map(({ message }) => message))),
    view('Declared', views.declared),
    view('Accepted', views.accepted),
    view('Observed', views.observed),
    view('Versions and digests', { supervisor, image, host, harness }),
    section(3, 'Fingerprint', table(['Part', 'Digest'], settingRows(views.parts))),
  );
}

const rulesSection = (report: Report): string =>
  section(
    2,
    'Rules',
    table(
      ['Rule', 'File', 'Result', 'How'],
      rankedRules(report).map(({ rule, file, mark, text }) => [rule, file, mark, text]),
    ),
    list(agentNotes(report)),
    ...(report.agent?.fixes ?? []).map(({ file, lines, notes }) =>
      section(3, `For ${file}`, lines && codeBlock(lines.trimEnd()), list(notes)),
    ),
  );

export function renderMarkdown(report: Report): string {
  const { sandbox } = report;
  const checks = say.ranChecks(report);
  const page = joinBlocks([
    heading(report),
    report.drift ? driftSection(report.drift, report.configuration.declared) : '',
    section(
      2,
      'The sandbox did not start',
      sandbox.started ? '' : codeBlock(sandbox.problem ?? 'the probe did not answer'),
    ),
    rulesSection(report),
    section(2, 'Failed', ...failures(report).map((item) => inFull(report, item))),
    section(2, 'Inconclusive', ...openQuestions(report).map((item) => inFull(report, item))),
    section(
      2,
      'Essential, and not tested',
      list(untestedEssentials(report).map(({ checks, next }) => `${idsOf(checks)}. ${next}`)),
    ),
    section(2, 'Left behind', list(report.run.leftovers)),
    section(2, 'Checks', checkTable(checks)),
    section(2, 'Measurements', measurementTable(checks)),
    section(2, 'Not tested', gapTable(report)),
    section(2, 'Still assumed', list(report.assumptions.map(({ promise, remains }) => `${promise}: ${remains}`))),
    section(2, 'Changes to the command', list(sandbox.changes)),
    section(2, 'Notices', list(noticesOf(sandbox))),
    configuration(report),
  ]);
  return `${page}\n`;
}
