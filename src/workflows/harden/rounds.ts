// Changes, tries and tests, until the whole suite asks for nothing more.
import { hasOwnFilter } from '../../backends/engine/default-filter.ts';
import { messageOf } from '../../base/errors.ts';
import { CHECKS } from '../../checks/index.ts';
import type { OutFolder } from '../../host/folder.ts';
import type { Inventory, Report } from '../../report/types.ts';
import { resolved } from '../../settings/mounts.ts';
import { limitsOf } from '../setup/limits.ts';
import { Attempts } from './attempt.ts';
import { limitsSetBy, type Promised } from './document.ts';
import { type Conflict, type Fitted, fitToJobs } from './fit.ts';
import type { JobsDone } from './job-trial.ts';
import { guardsFor, refuseOpenFolder, waysTo } from './own-files.ts';
import { aidsFor, changesOf, type Proposal, proposalsFor, situationIn } from './proposals.ts';
import { type Known, screen } from './screen.ts';
import { type Trials, Unfinished } from './trials.ts';
import { regressionsIn, weakerSetting } from './weakening.ts';

export interface Settled extends Pick<Fitted, 'sizes' | 'used' | 'conflicts'> {
  proposals: Proposal[];
  promised: Promised;
  /** The whole suite on the result. */
  report: Report;
}

/** Mending one thing can bring another to light, but not for ever. */
const MOST_ROUNDS = 4;

/** The checks that show the sandbox to be of use, and that passed at first. */
function usefulIn(given: Report, hasJobs: boolean): string[] {
  const passed = given.checks.flatMap(({ id, verdict }) => (verdict === 'pass' ? id : []));
  const worked = CHECKS.flatMap(({ id, positive, needs }) =>
    positive && !needs.hooks && passed.includes(id) ? id : [],
  );
  return hasJobs ? worked : [...new Set([...worked, 'resources.workload'])];
}

async function knownOf(trials: Trials, given: Report, first: JobsDone | null): Promise<Known> {
  const { engine } = trials;
  // Such a container has no filter at all, so ours can only add to it.
  const isFiltered = engine !== null && given.inventory?.identity.seccomp !== false;
  const own =
    isFiltered &&
    (await hasOwnFilter(engine).catch(async (error: unknown) => {
      await trials.requireEngine();
      throw new Unfinished(`the engine did not say which seccomp profile it has (${messageOf(error)})`);
    }));
  return { uses: first?.uses ?? (await trials.readAtStart(given.inventory as Inventory)), hasOwnFilter: own };
}

function promisedBy({ changes, aids, sizes, used, report }: Fitted): Promised {
  const reach = limitsSetBy(changesOf([...changes, ...aids], sizes));
  const limits = report.inventory && limitsOf(report.inventory);
  return { limits, reach: { ...reach, time: reach.time ?? (used ? 4 * used.time : 0) } };
}

/** `given` is the whole suite on the sandbox as given. `first` is what the jobs did there. */
export async function settle(
  trials: Trials,
  folder: OutFolder,
  given: Report,
  first: JobsDone | null,
): Promise<Settled> {
  const { subject } = trials;
  const known = await knownOf(trials, given, first);
  const attempts = new Attempts(trials, given, first, usefulIn(given, first !== null));
  const aids = aidsFor(situationIn(subject, subject.command, given, first), first);
  const conflicts: Conflict[] = [];
  const tried = new Set<string>();
  const askedBy = (command: string[], report: Report): ReturnType<typeof screen> => {
    const situation = situationIn(subject, command, report, first);
    const guarded = waysTo(folder, report).map(({ point }) => point);
    const proposals = proposalsFor(situation, report).filter(
      ({ name, at }) => !tried.has(name) && !guarded.includes(at(situation.sizes).unmounts ?? ''),
    );
    const { allowed, ...rest } = screen(proposals, situation, known);
    return { allowed: allowed.filter(({ name }) => !tried.has(name)), ...rest };
  };
  let wanted = askedBy(subject.command, given).allowed;
  for (let round = 1; ; round++) {
    const fitted = await fitToJobs(attempts, wanted, aids);
    const [proposals, promised] = [[...fitted.changes, ...fitted.aids], promisedBy(fitted)];
    const command = await trials.line(changesOf(proposals, fitted.sizes));
    const report = await trials.suite(
      'the result',
      command,
      promised,
      fitted.done ? { runs: fitted.done.runs } : undefined,
    );
    if (!report.sandbox.started) throw new Unfinished('the changed sandbox started in a trial, and then no more');
    conflicts.push(...fitted.conflicts);
    for (const { name } of [...wanted, ...proposals]) tried.add(name);
    // A mount that turned out to take results is not made read-only either.
    for (const { kind, proposal } of fitted.conflicts)
      if (kind === 'needed') known.uses.set(resolved(proposal.at(fitted.sizes).unmounts ?? ''), 'wrote');
    const further = askedBy(command, report);
    if (further.allowed.length === 0)
      further.allowed.push(...guardsFor(folder, report).filter(({ name }) => !tried.has(name)));
    const regressions = regressionsIn(given, report);
    if (round === MOST_ROUNDS || further.allowed.length + regressions.length === 0) {
      const weaker = weakerSetting(given, report) ?? (regressions[0] && `${regressions[0]} no longer passes`);
      if (weaker) throw new Unfinished(`no result was found that loosens nothing (${weaker})`);
      refuseOpenFolder(folder, report);
      return { ...fitted, proposals, promised, report, conflicts: [...conflicts, ...further.conflicts] };
    }
    // The next round must keep these checks passing, and so finds the change that broke them.
    if (further.allowed.length === 0) attempts.mustPass.push(...regressions);
    wanted = [...fitted.changes, ...further.allowed];
  }
}
