// Which of the proposed changes the jobs can live with, and under which limits.
import { ORDINARY } from '../../remedies/situation.ts';
import type { Sizes } from '../../remedies/types.ts';
import type { Report } from '../../report/types.ts';
import { limitsSetBy } from './document.ts';
import { isOpen, lesser, type Proposal } from './proposals.ts';
import { generous, LONGEST_JOB_MS, larger, sizesFor, usedIn } from './sizes.ts';
import type { Trials } from './trials.ts';

/** A change that was left out, because something that must work did not. */
export interface Conflict {
  proposal: Proposal;
  /** The check that broke, or null if the sandbox did not start. */
  broke: string | null;
  message: string;
}

export interface Fitted {
  proposals: Proposal[];
  conflicts: Conflict[];
  sizes: Sizes;
  /** Null with no job. */
  used: Sizes | null;
  /** Of the sandbox as it then is. */
  report: Report;
}

export interface Fitting {
  trials: Trials;
  /** The checks that passed at first, and that show the sandbox to be of use. */
  mustWork: string[];
  aids: Proposal[][];
  first: Report;
}

const STAGE = 'trying the jobs';

function troubleIn({ sandbox, checks }: Report, mustWork: string[]): Omit<Conflict, 'proposal'> | null {
  if (!sandbox.started)
    return { broke: null, message: sandbox.problem?.split('\n').slice(0, 2).join(' ').replace(/ +/g, ' ') ?? '' };
  const broken = checks.find((check) => mustWork.includes(check.id) && isOpen(check));
  return broken ? { broke: broken.id, message: broken.summary } : null;
}

const namesOf = (set: Proposal[]): string => set.map(({ name }) => name).join();

type Tried = { proposals: Proposal[]; report: Report; trouble: ReturnType<typeof troubleIn> };

/** The changes with the fewest aids that work. If none do, the changes alone. */
async function attempt({ trials, mustWork, aids }: Fitting, changes: Proposal[], sizes: Sizes): Promise<Tried> {
  const failed: Tried[] = [];
  for (const set of aids) {
    const proposals = [...changes, ...set];
    const report = await trials.with(STAGE, proposals, sizes, { reach: { time: LONGEST_JOB_MS } }, mustWork);
    const tried = { proposals, report, trouble: troubleIn(report, mustWork) };
    if (!tried.trouble) return tried;
    failed.push(tried);
    if (!report.sandbox.started) break;
  }
  return failed[0] as Tried;
}

/** All at once if that works, and otherwise one after another. */
async function choose(
  fitting: Fitting,
  wanted: Proposal[],
  sizes: Sizes,
): Promise<{ kept: Tried; conflicts: Conflict[] }> {
  const whole = await attempt(fitting, wanted, sizes);
  if (!whole.trouble) return { kept: whole, conflicts: [] };
  const [changes, conflicts]: [Proposal[], Conflict[]] = [[], []];
  let kept: Tried = { proposals: [], report: fitting.first, trouble: null };
  for (const first of wanted) {
    for (const proposal of [first, lesser(first, sizes) ?? []].flat()) {
      // What has helped so far is tried first.
      const helping = kept.proposals.slice(changes.length);
      const aids = [helping, ...fitting.aids.filter((set) => namesOf(set) !== namesOf(helping))];
      const tried = await attempt({ ...fitting, aids }, [...changes, proposal], sizes);
      if (tried.trouble) {
        if (proposal === first) conflicts.push({ proposal, ...tried.trouble });
        continue;
      }
      changes.push(proposal);
      kept = tried;
      break;
    }
  }
  return { kept, conflicts };
}

export async function fitToJobs(fitting: Fitting, wanted: Proposal[], hasJobs: boolean): Promise<Fitted> {
  const room = hasJobs ? generous() : ORDINARY;
  const { kept, conflicts } = await choose(fitting, wanted, room);
  const { proposals } = kept;
  const used = hasJobs ? usedIn(fitting.first, kept.report) : null;
  const setsLimits = Object.keys(limitsSetBy(proposals.map((one) => one.at(room)))).length > 0;
  for (let sizes = used && setsLimits ? sizesFor(used) : null; sizes; sizes = larger(sizes)) {
    const { report, trouble } = await attempt({ ...fitting, aids: [[]] }, proposals, sizes);
    if (!trouble) return { proposals, conflicts, sizes, used, report };
  }
  return { proposals, conflicts, sizes: room, used, report: kept.report };
}
