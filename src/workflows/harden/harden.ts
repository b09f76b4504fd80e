// From a sandbox and its jobs to a hardened command: change, run again, and keep what works.
import { existsSync, rmdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { BACKENDS } from '../../backends/index.ts';
import { UsageError } from '../../base/errors.ts';
import { plain } from '../../base/escape.ts';
import { without } from '../../base/json.ts';
import type { Limits } from '../../contract/types.ts';
import { orNull } from '../../host/files.ts';
import { type OutFolder, prepareFolder } from '../../host/folder.ts';
import { Journal } from '../../host/journal.ts';
import { sweepOwn } from '../../host/sweep.ts';
import type { Sizes } from '../../remedies/types.ts';
import type { Report } from '../../report/types.ts';
import { JOBS_CHECK, prepare, type Request } from '../../runner/prepare.ts';
import { withSecrets } from '../../runner/secrets.ts';
import { HERE } from '../../settings/edits.ts';
import { resolved } from '../../settings/mounts.ts';
import { allowance } from './allowance.ts';
import type { Trouble } from './attempt.ts';
import { asCopy } from './copied.ts';
import { refuseStraySamples, type Samples } from './data.ts';
import { limitsSetBy } from './document.ts';
import type { Conflict } from './fit.ts';
import { refuseUsersFiles } from './folder.ts';
import { claim } from './lock.ts';
import { writeResult } from './output.ts';
import { changesOf, isOpen, type Proposal } from './proposals.ts';
import { type Settled, settle } from './rounds.ts';
import { type Subject, subjectOf } from './subject.ts';
import { type HardenControls, Trials } from './trials.ts';

export interface HardenOptions
  extends Pick<Request, 'command' | 'contract' | 'suite' | 'cwd' | 'like' | 'dialect'>,
    HardenControls {
  /** Commands that must work, beside the contract's jobs. */
  jobs?: (string | string[])[];
  /** Host folders by mount point. The jobs get copies of these, in place of copies of what is mounted there. */
  samples?: Samples;
  /** The folder to write to. The default is `hardened`. */
  out?: string;
  /** Called once, before anything is started, if there is a job. */
  onJobs?(): void;
}

/** A change as the user would type it. */
export interface Difference {
  removes: string[];
  adds: string[];
  /** The checks that it is for, and that failed before. */
  mends: string[];
  /** Other checks that asked for it. */
  helps: string[];
}

export interface Hardened {
  /** Null if the sandbox did not start, or a job failed in it before any change. Nothing is written then. */
  command: string[] | null;
  changes: Difference[];
  /** Changes that were left out, each with the reason. If one is about a mount, `allow` has the contract's lines for it. */
  conflicts: (Difference & Trouble & { mount: string | null; allow: string[] })[];
  /** The limits that the changes set, and the most that the jobs were seen to use. That is null with no job. */
  limits: Limits;
  used: Sizes | null;
  report: Report;
  files: string[];
  leftovers: string[];
}

/** It names the checks that `fits` picks, or else all that asked for it. */
function differenceOf(
  proposal: Proposal,
  sizes: Sizes,
  { shown }: OutFolder,
  fits: (id: string) => boolean,
): Difference {
  const { removes = [], adds = [], front } = proposal.at(sizes);
  const { checks, failed } = proposal;
  const added = [...(front ? [`${front} (in front)`] : []), ...adds].map((text) =>
    text.replaceAll(HERE, () => `${shown}/`),
  );
  const mends = [failed.filter(fits), checks.filter(fits), failed].find((ids) => ids.length > 0) ?? checks;
  return { removes, adds: added, mends, helps: without(checks, mends) };
}

function conflictsOf(
  { description }: Trials,
  { conflicts, sizes, report }: Settled,
  folder: OutFolder,
): Hardened['conflicts'] {
  const open = report.checks.filter(isOpen).map(({ id }) => id);
  const pointOf = ({ proposal }: Conflict): string => {
    const { unmounts, closes } = proposal.at(sizes);
    return resolved(unmounts ?? closes ?? '');
  };
  // A lesser change may have mended all that the first was for.
  const felt = conflicts.filter(
    ({ kind, proposal }) => kind === 'weaker' || proposal.checks.some((id) => open.includes(id)),
  );
  const distinct = felt.filter(
    (one) =>
      one.kind !== 'needed' || one === felt.find((other) => other.kind === 'needed' && pointOf(other) === pointOf(one)),
  );
  return distinct.map((conflict) => {
    const { proposal, ...trouble } = conflict;
    const mount = report.inventory?.mounts?.find(({ point }) => point === pointOf(conflict));
    const volume = description?.mounts?.find(({ point }) => point === mount?.point)?.volume;
    const allow = mount ? allowance(mount, Boolean(volume), report) : [];
    const named = mount ? [volume ?? mount.sources[0] ?? [], mount.point].flat().join(' at ') : null;
    return { ...differenceOf(proposal, sizes, folder, (id) => open.includes(id)), ...trouble, mount: named, allow };
  });
}

async function hardenWith(trials: Trials, folder: OutFolder): Promise<Hardened> {
  const { subject, leftovers } = trials;
  const unchanged = { command: null, changes: [], conflicts: [], limits: {}, used: null, files: [], leftovers };
  const loss = await trials.lossAtStart([]);
  if (loss)
    throw new UsageError(
      plain(
        `On a copy of your data, the entrypoint ${loss} when the sandbox starts. harden would start it many times, so it has left your data alone. Mount a copy that may be lost, or leave the entrypoint out with --entrypoint=.`,
      ),
    );
  // The jobs come first, so that one which fails, or data that cannot be copied, is known at once.
  const surveyed = await trials.only('the sandbox as it is', [], []);
  if (!surveyed.inventory) return { ...unchanged, report: surveyed };
  refuseStraySamples(surveyed.inventory, subject.samples);
  if (trials.description) await subject.builder.learn?.(trials.description);
  const hasJobs = Object.keys(subject.jobs).length > 0;
  const first = hasJobs ? await trials.jobs('the jobs as they are', [], surveyed.inventory) : null;
  if (first && first.report.checks.find(({ id }) => id === JOBS_CHECK)?.verdict !== 'pass')
    return {
      ...unchanged,
      report: { ...first.report, sandbox: surveyed.sandbox, configuration: surveyed.configuration },
    };
  const given = await trials.suite('the checks as they are', await trials.line([]));
  if (!given.inventory) return { ...unchanged, report: given };

  const settled = await settle(trials, folder, given, first?.done ?? null);
  const { proposals, sizes, used, promised } = settled;
  const changes = changesOf(proposals, sizes);
  const passes = (id: string): boolean => settled.report.checks.some((one) => one.id === id && one.verdict === 'pass');
  return {
    ...(await writeResult(trials, folder, changes, promised, settled.report)),
    changes: proposals.map((one) => differenceOf(one, sizes, folder, passes)),
    conflicts: conflictsOf(trials, settled, folder),
    limits: limitsSetBy(changes),
    used,
    leftovers,
  };
}

async function hardenInto(subject: Subject, out: string, controls: HardenControls): Promise<Hardened> {
  const path = resolve(subject.cwd, out);
  const isNew = !existsSync(path);
  const folder = { ...prepareFolder(path), shown: out.replace(/(?<=.)\/+$/, '') };
  const journal = await Journal.open();
  const trials = new Trials(subject, journal, controls);
  try {
    await claim(folder, journal);
    refuseUsersFiles(folder);
    return await hardenWith(trials, folder);
  } finally {
    trials.close();
    trials.leftovers.push(...(await sweepOwn(journal, BACKENDS)).leftovers);
    // This removes only an empty folder.
    if (isNew) orNull(() => rmdirSync(folder.real));
  }
}

/**
 * Throws a UsageError for a sandbox that it does not serve, data that it cannot copy, or a folder that holds the user's
 * files. If it is interrupted or the engine stops, it throws and leaves the folder as it was.
 */
export async function harden({
  jobs = [],
  samples = {},
  out = 'hardened',
  signal,
  onProgress,
  onJobs,
  ...request
}: HardenOptions): Promise<Hardened> {
  const prepared = await prepare(request);
  return withSecrets(prepared, async () => {
    const leftovers: string[] = [];
    const subject = await subjectOf(await asCopy(prepared, { signal, leftovers }), request, jobs, samples);
    if (Object.keys(subject.jobs).length > 0) onJobs?.();
    const hardened = await hardenInto(subject, out, { signal, onProgress });
    return { ...hardened, leftovers: [...leftovers, ...hardened.leftovers] };
  });
}
