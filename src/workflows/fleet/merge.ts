// Groups the reports of a fleet, and finds the odd nodes. Pure, and linear in the number of reports.

import { baselineOf, UNFINISHED } from '../../report/baseline.ts';
import { countVerdicts, EXIT, endOf, exitCodeOf } from '../../report/status.ts';
import type { Baseline, Report } from '../../report/types.ts';
import { compare } from '../drift/compare.ts';
import { settingChanges } from '../drift/settings.ts';
import {
  FLEET_KIND,
  FLEET_VERSION,
  type Fleet,
  type FleetGroup,
  type FleetMember,
  type MergeOptions,
  type SilentNode,
  type Trouble,
} from './merge-types.ts';
import { Roll } from './roll.ts';

export type { Fleet, FleetMember };

/** All that is kept of a group's reports. */
interface Gathered {
  group: FleetGroup;
  baseline: Baseline;
}

const byName = new Intl.Collator('en', { numeric: true }).compare;

const troublesOf = ({ checks }: Report): Trouble[] =>
  checks.flatMap(({ id, verdict, summary, severity }) =>
    verdict === 'fail' || verdict === 'inconclusive' ? [{ id, verdict, summary, ...(severity && { severity }) }] : [],
  );

function silenceOf(member: FleetMember): Omit<SilentNode, 'name'> | null {
  if (!('report' in member)) return { why: member.problem, troubles: [] };
  const { run, sandbox } = member.report;
  if (sandbox.started && !run.interrupted) return null;
  const why = run.interrupted
    ? UNFINISHED.interrupted
    : [UNFINISHED['not-started'], sandbox.problem].filter(Boolean).join(': ');
  const known = member.report.drift?.known ?? [];
  return {
    why,
    troubles: troublesOf(member.report).filter(({ id, verdict }) => verdict === 'fail' && !known.includes(id)),
  };
}

const isWeaker = ({ drift }: Report): boolean =>
  drift?.settings.some(({ direction }) => direction === 'weaker') ?? false;

function keyOf(report: Report): string {
  const verdicts = report.checks.map(({ id, verdict }) => `${verdict} ${id}`).sort();
  return JSON.stringify([report.configuration.fingerprint, exitCodeOf(report), isWeaker(report), verdicts]);
}

function gather(report: Report): Gathered {
  const summary = countVerdicts(report.checks);
  const exitCode = exitCodeOf(report);
  const group: FleetGroup = {
    nodes: [],
    fingerprint: report.configuration.fingerprint,
    outcome: exitCode === EXIT.failed ? 'fail' : exitCode === EXIT.ok ? 'pass' : 'undecided',
    exitCode,
    weaker: isWeaker(report),
    summary,
    troubles: troublesOf(report),
    odd: null,
  };
  return { group, baseline: baselineOf(report) };
}

/** The smaller group first, and of two as large the one that did worse. */
const byOddness = ({ group: a }: Gathered, { group: b }: Gathered): number =>
  a.nodes.length - b.nodes.length || b.summary.fail - a.summary.fail || a.summary.pass - b.summary.pass;

/** Of two that did equally well, the usual one has the stronger settings. */
function moreUsual(one: Gathered, other: Gathered): Gathered {
  if (byOddness(one, other) !== 0) return one;
  const directions = settingChanges(one.baseline.configuration, other.baseline.configuration).map(
    ({ direction }) => direction,
  );
  return directions.includes('stronger') && !directions.includes('weaker') ? other : one;
}

function against(usual: Gathered, { group, baseline }: Gathered): FleetGroup {
  const { settings, verdicts } = compare(usual.baseline, baseline);
  const summaryOf = (id: string): string => group.troubles.find((trouble) => trouble.id === id)?.summary ?? '';
  const odd = {
    sameFingerprint: group.fingerprint === usual.group.fingerprint,
    settings,
    verdicts: verdicts.map((verdict) => ({ ...verdict, summary: summaryOf(verdict.id) })),
  };
  return { ...group, odd };
}

function ranked(gathered: Gathered[]): FleetGroup[] {
  for (const { group } of gathered) group.nodes.sort(byName);
  gathered.sort((a, b) => byOddness(a, b) || byName(b.group.nodes[0] ?? '', a.group.nodes[0] ?? ''));
  if (gathered.length === 0) return [];
  const usual = gathered.reduceRight(moreUsual);
  return [...gathered.filter((one) => one !== usual).map((one) => against(usual, one)), usual.group];
}

/** No report is kept, so `members` may read them one at a time. */
export function mergeReports(members: Iterable<FleetMember>, options: MergeOptions = {}): Fleet {
  const gathered = new Map<string, Gathered>();
  const unanswered: SilentNode[] = [];
  const summary = { nodes: 0, pass: 0, fail: 0, undecided: 0, unanswered: 0 };
  const roll = new Roll(options);
  let [earliest, latest] = [Number.POSITIVE_INFINITY, 0];
  for (const member of roll.call(members)) {
    const [{ name }, silence] = [member, silenceOf(member)];
    summary.nodes++;
    if (silence) {
      summary.unanswered = unanswered.push({ name, ...silence });
    } else if ('report' in member) {
      const key = keyOf(member.report);
      const found = gathered.get(key) ?? gather(member.report);
      gathered.set(key, found);
      found.group.nodes.push(name);
      summary[found.group.outcome]++;
      [earliest, latest] = [Math.min(earliest, endOf(member.report)), Math.max(latest, endOf(member.report))];
    }
  }
  for (const { group } of gathered.values()) group.nodes = group.nodes.map((name) => roll.finalName(name));
  for (const node of unanswered) node.name = roll.finalName(node.name);
  const finished =
    latest > 0 ? { earliest: new Date(earliest).toISOString(), latest: new Date(latest).toISOString() } : null;
  const groups = ranked([...gathered.values()]);
  const tied = groups.length > 1 && groups.at(-1)?.nodes.length === groups.at(-2)?.nodes.length;
  unanswered.sort((a, b) => byName(a.name, b.name));
  return { kind: FLEET_KIND, schemaVersion: FLEET_VERSION, summary, groups, tied, unanswered, finished };
}

/**
 * 1 if a check failed anywhere, or an odd node has a weaker setting. Otherwise 3 if a node gave no answer, or left
 * open what the usual nodes decided.
 */
export function fleetExitCode({ groups, unanswered }: Fleet): number {
  const failed =
    unanswered.some(({ troubles }) => troubles.length > 0) ||
    groups.some(
      ({ exitCode, odd }) => exitCode === EXIT.failed || odd?.settings.some(({ direction }) => direction === 'weaker'),
    );
  if (failed) return EXIT.failed;
  const open = groups.some(({ exitCode, odd }) => exitCode !== EXIT.ok || odd?.verdicts.some((one) => one.regression));
  return open || unanswered.length > 0 || groups.length === 0 ? EXIT.undecided : EXIT.ok;
}
