// From a sandbox and its jobs to a hardened command: change, run again, and keep what works.
import { resolve } from 'node:path';
import { BACKENDS } from '../../backends/index.ts';
import { isSame, without } from '../../base/json.ts';
import { CHECKS } from '../../checks/index.ts';
import type { Limits } from '../../contract/types.ts';
import { type OutFolder, prepareFolder } from '../../host/folder.ts';
import { Journal } from '../../host/journal.ts';
import { sweepOwn } from '../../host/sweep.ts';
import { ORDINARY } from '../../remedies/situation.ts';
import { type Change, HERE, type Sizes } from '../../remedies/types.ts';
import type { Report } from '../../report/types.ts';
import { JOBS_CHECK, type Request } from '../../runner/prepare.ts';
import { limitsOf } from '../setup/limits.ts';
import { limitsSetBy } from './document.ts';
import { type Conflict, fitToJobs } from './fit.ts';
import { refuseUsersFiles } from './folder.ts';
import { finish, writeDraft } from './output.ts';
import { aidsFor, type Proposal, proposalsFor } from './proposals.ts';
import { prove } from './prove.ts';
import { LONGEST_JOB_MS } from './sizes.ts';
import { subjectOf } from './subject.ts';
import { type HardenControls, Trials } from './trials.ts';

export interface HardenOptions extends Pick<Request, 'command' | 'contract' | 'suite' | 'cwd'>, HardenControls {
  /** Commands that must work, beside the contract's jobs. */
  jobs?: (string | string[])[];
  /** The folder to write to. The default is `hardened`. */
  out?: string;
}

/** A change as the user would type it. */
export interface Difference {
  removes: string[];
  adds: string[];
  /** The checks that were seen not to pass without it. */
  mends: string[];
  /** Other checks that asked for it. */
  helps: string[];
}

export interface Hardened {
  /** Null if the sandbox did not start, or a job failed in it before any change. Nothing is written then. */
  command: string[] | null;
  changes: Difference[];
  /** Changes that were left out, each with what it broke. */
  conflicts: (Difference & Omit<Conflict, 'proposal'>)[];
  /** The limits that the changes set, and the most that the jobs were seen to use. That is null with no job. */
  limits: Limits;
  used: Sizes | null;
  report: Report;
  files: string[];
  leftovers: string[];
}

/** Mending one thing can bring another to light, but not for ever. */
const MOST_ROUNDS = 4;

/** It names the checks that `fits` picks, or else all that it has. */
function differenceOf(
  proposal: Proposal,
  sizes: Sizes,
  { shown }: OutFolder,
  fits: (id: string) => boolean,
): Difference {
  const { removes = [], adds = [], front }: Change = proposal.at(sizes);
  const { checks, proven = checks } = proposal;
  const added = [...(front ? [`${front} (in front)`] : []), ...adds].map((text) =>
    text.replaceAll(HERE, () => `${shown}/`),
  );
  const mends = proven.some(fits) ? proven.filter(fits) : proven;
  return { removes, adds: added, mends, helps: without(checks, mends) };
}

const resultIn = ({ checks }: Report, id: string): Report['checks'][number] | undefined =>
  checks.find((check) => check.id === id);

/** Every check that asked for it says just what it said before. */
function isIdle({ checks }: Proposal, before: Report, after: Report): boolean {
  const saying = (report: Report, id: string): string[] => {
    const { verdict = '', findings = [] } = resultIn(report, id) ?? {};
    return [verdict, ...findings.map(({ message }) => message.replace(/[\d.,]+/g, ''))];
  };
  return checks.every((id) => id !== JOBS_CHECK && isSame(saying(before, id), saying(after, id)));
}

/** A job may take longer than the budget gives a probe, so the jobs have a run of their own. */
async function firstReport(trials: Trials): Promise<Report> {
  const stage = 'as it is';
  const { subject } = trials;
  if (Object.keys(subject.jobs).length === 0) return trials.with(stage, [], ORDINARY, {});
  const jobs = await trials.with(stage, [], ORDINARY, { reach: { time: LONGEST_JOB_MS } }, [JOBS_CHECK]);
  const result = resultIn(jobs, JOBS_CHECK);
  if (result?.verdict !== 'pass') return jobs;
  const others = await trials.with(stage, [], ORDINARY, { withoutJobs: true });
  return { ...others, checks: others.checks.map((check) => (check.id === JOBS_CHECK ? result : check)) };
}

async function hardenWith(trials: Trials, folder: OutFolder): Promise<Hardened> {
  const { subject, leftovers } = trials;
  const hasJobs = Object.keys(subject.jobs).length > 0;
  const first = await firstReport(trials);
  if (!first.sandbox.started || (hasJobs && resultIn(first, JOBS_CHECK)?.verdict !== 'pass'))
    return { command: null, changes: [], conflicts: [], limits: {}, used: null, report: first, files: [], leftovers };

  const worked = CHECKS.filter(
    ({ id, positive, needs }) => positive && !needs.hooks && resultIn(first, id)?.verdict === 'pass',
  ).map(({ id }) => id);
  const mustWork = hasJobs ? worked : [...new Set([...worked, 'resources.workload'])];
  const fitting = { trials, mustWork, aids: aidsFor(subject, first), first };
  const conflicts: Conflict[] = [];
  /** Changes that did nothing, and those that were dropped as needless and may be asked for once more. */
  const [idle, dropped]: [string[], string[]] = [[], []];
  let wanted = proposalsFor(subject, subject.command, first);
  for (let round = 1; ; round++) {
    const fitted = await fitToJobs(fitting, wanted, hasJobs);
    const { sizes, used } = fitted;
    conflicts.push(...fitted.conflicts);
    const reach = limitsSetBy(fitted.proposals.map((one) => one.at(sizes)));
    const seen = fitted.report.inventory && limitsOf(fitted.report.inventory);
    const promised = { limits: seen, reach: { ...reach, time: reach.time ?? (used ? 4 * used.time : 0) } };
    const kept = await prove(trials, fitted.proposals, sizes, promised);
    const changes = kept.map((one) => one.at(sizes));
    const draft = await writeDraft(subject, folder, changes, promised);
    const report = await trials.run('the result', draft.contract);

    idle.push(...kept.filter((one) => isIdle(one, first, report)).map(({ name }) => name));
    const spent = [
      ...idle,
      ...dropped,
      ...[...kept, ...conflicts.map(({ proposal }) => proposal)].map(({ name }) => name),
    ];
    const further = proposalsFor(subject, draft.command, report).filter(({ name }) => !spent.includes(name));
    dropped.push(...further.map(({ name }) => name));
    const useful = kept.filter(({ name, checks }) => !idle.includes(name) && !checks.includes(JOBS_CHECK));
    const isSettled = further.length === 0 && !kept.some(({ name }) => idle.includes(name));
    const passes = (id: string): boolean => resultIn(report, id)?.verdict === 'pass';
    if (isSettled || round === MOST_ROUNDS)
      return {
        command: draft.command,
        changes: kept.map((one) => differenceOf(one, sizes, folder, passes)),
        conflicts: conflicts.map(({ proposal, ...why }) => ({
          ...differenceOf(proposal, sizes, folder, (id) => !passes(id)),
          ...why,
        })),
        limits: limitsSetBy(changes),
        used,
        report,
        files: finish(subject, folder, draft, report),
        leftovers,
      };
    wanted = [...useful, ...further];
  }
}

/** Throws a UsageError for a sandbox that it does not serve, or a folder that holds the user's files. */
export async function harden({
  jobs = [],
  out = 'hardened',
  signal,
  onProgress,
  ...request
}: HardenOptions): Promise<Hardened> {
  const subject = await subjectOf(request, jobs);
  const folder = { ...prepareFolder(resolve(subject.cwd, out)), shown: out.replace(/(?<=.)\/+$/, '') };
  refuseUsersFiles(folder);
  const journal = await Journal.open();
  try {
    return await hardenWith(new Trials(subject, journal, { signal, onProgress }), folder);
  } finally {
    await sweepOwn(journal, BACKENDS);
  }
}
