// What a pull request shows: what changed, what that gives a job, and how to mend or accept it. The rest is folded.
import { join as joinWords } from 'shlex';
import { codeSpan, markdown } from '../base/escape.ts';
import { listed } from '../checks/verdicts.ts';
import { blindSpots } from '../report/fingerprint.ts';
import { EXIT, exitCodeOf } from '../report/status.ts';
import type { CheckResult, Drift, Report, SettingChange } from '../report/types.ts';
import { type Change, changesIn } from './changes.ts';
import { flipOf, settingLine } from './drift-wording.ts';
import { html } from './html/markup.ts';
import { joinBlocks } from './markdown-parts.ts';
import { failures, headlineOf, idsOf, openQuestions, untestedEssentials } from './ranking.ts';
import { countsOf, plural, ranChecks } from './wording.ts';

export interface SummaryOptions {
  /** Its path, for the command that accepts it. */
  reportFile?: string | undefined;
}

const [MOST_ITEMS, MOST_FOLDED, LONGEST_TEXT] = [8, 150, 500];

/** What a run cannot see if it leaves this check out. */
const UNSEEN: Record<string, string> = {
  'resources.deadline': "the launcher's or the service's own time limit",
  'resources.processes': 'whether the limits really hold',
  'lifecycle.cancel-during-fork': 'whether cancelling works',
  'tenancy.sequential': 'what one tenant leaves for the next',
  'filesystem.export-symlink': 'what the exporter follows',
  'filesystem.host-read': "whether the host's files can be read",
  'network.metadata': 'what the network lets through',
};

const cut = (text: string): string => (text.length > LONGEST_TEXT ? `${text.slice(0, LONGEST_TEXT)}...` : text);
const sentence = (text: string): string =>
  markdown(cut(text.replace(/^[a-z](?=[a-z']* )/, (first) => first.toUpperCase()).replace(/[^.!?]$/, '$&.')));
const isFile = ({ field }: SettingChange): boolean => /^(supervisor|evidence)\./.test(field);

const fileOf = ({ field }: SettingChange): string => codeSpan(field.replace(/^\w+\.(\{here\}\/)?/, ''));

/** A digest tells a reader nothing. */
const shown = (setting: SettingChange): string =>
  codeSpan(
    cut(
      settingLine(setting)
        .replace(/sha256:[\da-f]{64} -> sha256:[\da-f]{64}/, 'changed')
        .replace(/(sha256:[\da-f]{8})[\da-f]{56}/g, '$1'),
    ),
  );

function headOf({ settings, topic, checks: [worst] }: Change, { verdicts }: Drift): string {
  const [first] = settings;
  if (!first) {
    if (worst?.verdict === 'skipped') return '**A check no longer runs.**';
    const flip = verdicts.find(({ id }) => id === worst?.id);
    const unchanged =
      flip?.old === null ? 'and the baseline did not run it' : 'though no setting that sandproof sees has changed';
    return `**A check ${worst?.verdict === 'fail' ? 'fails' : 'gave no answer'}, ${flip?.byUpgrade ? 'since sandproof was upgraded' : unchanged}.**`;
  }
  if (isFile(first)) return `**Needs a review:** ${fileOf(first)} has changed.`;
  const how = settings.some(({ direction }) => direction === 'weaker') ? 'Weaker' : 'Needs a review';
  const seen = settings.find(({ field }) => field !== first.field && field.startsWith('observed.cgroup.'));
  return `**${how}: ${topic?.name ?? 'a setting'}.** ${[first, ...(seen ? [seen] : [])].map(shown).join(', ')}`;
}

function effectOf({ settings, topic, checks }: Change): string {
  const [failed, open, gone] = ['fail', 'inconclusive', 'skipped'].map((verdict) =>
    checks.filter((one) => one.verdict === verdict),
  );
  const isWeaker = settings.some(({ direction }) => direction === 'weaker');
  const harms = [...new Set(failed?.map(headlineOf))].slice(0, 3);
  const usual = topic && isWeaker ? topic.gives : settings.length > 0 && 'No check shows what this gives a job';
  const ids = (some: CheckResult[] = [], verb: string): string | false =>
    some.length > 0 &&
    `${verb}: ${listed(
      some.map(({ id }) => id),
      3,
    )}`;
  const why = settings.length === 0 && checks[0]?.summary;
  return [
    ...(harms.length > 0 ? harms : [usual]),
    why,
    ids(failed, 'Now failing'),
    ids(open, 'No longer decided'),
    ids(gone, 'No longer run'),
  ]
    .flatMap((text) => (text ? sentence(text) : []))
    .join(' ');
}

function mendOf({ settings: [first], checks: [worst], launcher }: Change): string {
  if (!first) return sentence(worst?.remedy ?? worst?.next ?? 'Run the checks that the baseline has');
  if (isFile(first)) return 'Read the change to that file, and undo it if it lets more through.';
  const step = first.old === null ? 'Take that setting out again' : 'Put the earlier value back';
  return launcher ? `${step}, in ${fileOf(launcher)}. Read any other change to that file too.` : `${step}.`;
}

const item = (index: number, head: string, ...lines: string[]): string =>
  [`${index + 1}. ${head}`, ...lines.map((line) => `   - ${line}`)].join('\n');

function numbered(items: [head: string, ...lines: string[]][]): string {
  const more = items.length > MOST_ITEMS ? [`\n${items.length - MOST_ITEMS} more are in the details.`] : [];
  return [...items.slice(0, MOST_ITEMS).map((lines, index) => item(index, ...lines)), ...more].join('\n');
}

/** With no baseline, the failures and the open questions are the items. */
const troubleItems = (report: Report): string =>
  numbered(
    [...failures(report), ...openQuestions(report)].map(([first, ...others]) => [
      `**${first.verdict === 'fail' ? sentence(headlineOf(first)) : 'No answer.'}** ${sentence(first.summary)} (${markdown(
        listed(
          [first, ...others].map(({ id }) => id),
          3,
        ),
      )})`,
      `To mend it: ${markdown(cut(first.remedy ?? first.next ?? 'see report.md'))}`,
    ]),
  );

function narrowing({ checks, run, configuration }: Report): string {
  const { copy, remote } = configuration.declared.sandbox;
  const isLeftOut = (id: string): boolean =>
    checks.some(
      (one) => one.id === id && (one.reason === 'deselected' || ((copy || remote) && one.reason === 'unsupported')),
    );
  const unseen = Object.entries(UNSEEN).flatMap(([id, what]) => (isLeftOut(id) ? what : []));
  const narrowed = `was narrowed${run.suite === 'full' ? '' : ` to the ${run.suite} suite`}`;
  const how = copy ? 'is of a copy' : remote ? 'is of a remote sandbox' : narrowed;
  return unseen.length > 0 ? markdown(`This run ${how}, so it cannot see ${listed(unseen, unseen.length)}.`) : '';
}

/** It is one line of HTML, in which Markdown is not read. */
function folded(report: Report): string {
  const { drift, checks, configuration } = report;
  const troubles = ranChecks(report).filter(({ verdict }) => verdict !== 'pass');
  const lines = [
    ...(drift?.settings ?? []).map((one) => `${one.direction}: ${settingLine(one)}`),
    ...(drift?.verdicts ?? []).map((one) => `${one.id}: ${flipOf(one)}`),
    ...troubles.map(
      ({ id, verdict, summary }) => `${drift?.known.includes(id) ? 'known, ' : ''}${verdict}: ${id}: ${summary}`,
    ),
    ...untestedEssentials(report).map(({ checks, next }) => `not tested: ${idsOf(checks)}. ${next}`),
    ...report.sandbox.notices,
    ...(drift?.notices ?? []),
    ...blindSpots(configuration).map((spot) => `the fingerprint cannot see ${spot}`),
  ];
  const counts = countsOf(report).flatMap(({ count, text }) => (count > 0 ? text : []));
  const items = lines.slice(0, MOST_FOLDED).map((line) => html`<li><code>${cut(line)}</code></li>`);
  const rest = `report.md has all ${plural(checks.length, 'check')}.`;
  return html`<details><summary>Details: ${counts.join(', ')}</summary><ul>${items}</ul>${rest}</details>`.source.replace(
    /\n/g,
    ' ',
  );
}

export function renderSummary(report: Report, { reportFile = 'reports/report.json' }: SummaryOptions = {}): string {
  const { drift, sandbox, run, name } = report;
  const code = exitCodeOf(report);
  const outcomes = drift
    ? ['the gate passes', 'the gate fails']
    : ['every check that ran has passed', 'a promise is broken'];
  const title = `### sandproof on ${markdown(cut(name))}: ${outcomes[code] ?? 'no answer'}`;
  const unfinished = run.interrupted
    ? 'The run was interrupted.'
    : !sandbox.started && `The sandbox did not start. ${sentence(sandbox.problem ?? '')}`;
  const changes = drift ? changesIn(report, drift) : [];
  const accept = codeSpan(
    joinWords(['sandproof', 'accept', reportFile, '--baseline', drift?.baseline.file ?? 'baseline.json']),
  );
  const known = drift?.known.length ? ` The baseline has ${plural(drift.known.length, 'known problem')}.` : '';
  const quiet = drift && code === EXIT.ok ? `Nothing is weaker than in the baseline.${known}` : '';
  const unmeasured = drift && changes.length === 0 && !unfinished ? drift.reasons.map(sentence).join(' ') : '';
  const blocks = [
    title,
    unfinished || unmeasured,
    drift
      ? numbered(changes.map((one) => [headOf(one, drift), effectOf(one), `To mend it: ${mendOf(one)}`]))
      : troubleItems(report),
    changes.length > 0 && !unfinished
      ? `To accept ${changes.length > 1 ? 'all of this' : 'it'}, run ${accept} on this run's report, and commit that file.`
      : '',
    [quiet, unfinished ? '' : narrowing(report)].filter(Boolean).join(' '),
    folded(report),
  ];
  return `${joinBlocks(blocks)}\n`;
}
