// Tries one set of changes: it must start, weaken nothing, keep what worked, and let the jobs' results arrive.
import { plural } from '../../formats/wording.ts';
import type { Change } from '../../remedies/types.ts';
import type { CheckResult, Inventory, Report } from '../../report/types.ts';
import { JOBS_CHECK } from '../../runner/prepare.ts';
import type { JobsDone } from './job-trial.ts';
import { isOpen } from './proposals.ts';
import { type Results, shortfall } from './results.ts';
import { type Trials, Unfinished } from './trials.ts';
import { UNCOVERED, uncoveredCheck, weakerSetting } from './weakening.ts';

/** Why a change is left out. */
export interface Trouble {
  /** It `breaks` something that worked, would make something `weaker`, or takes a mount that is `needed`. */
  kind: 'breaks' | 'weaker' | 'needed';
  /** The check that broke. Null if none did, or the sandbox did not start. */
  broke: string | null;
  message: string;
}

export interface Attempt {
  trouble: Trouble | null;
  /** The trouble came before any job ran, so no aid to a job can mend it. */
  isFinal: boolean;
  /** Of the changed line with its real mounts. */
  report: Report;
  /** Null with no job. */
  done: JobsDone | null;
}

export const problemOf = ({ sandbox }: Report): string =>
  sandbox.problem?.split('\n').slice(0, 2).join(' ').replace(/ +/g, ' ') ?? '';

function troubleIn(report: Report): Trouble | null {
  if (!report.sandbox.started) return { kind: 'breaks', broke: null, message: problemOf(report) };
  const open = report.checks.filter(isOpen);
  const cover = open.find(({ id }) => id === UNCOVERED);
  if (cover) return { kind: 'weaker', broke: null, message: cover.summary };
  return open[0] ? { kind: 'breaks', broke: open[0].id, message: open[0].summary } : null;
}

/** No job of ours uses an empty stand-in as the service's jobs use the real one, so it must stay as open as it was. */
function shutOut(given: Report, changed: Report): Trouble | null {
  const closed = given.inventory?.mounts?.find(({ point, access = '' }) => {
    const now = changed.inventory?.mounts?.find((one) => one.point === point);
    return now && [...access].some((right) => !now.access?.includes(right));
  });
  return closed
    ? {
        kind: 'breaks',
        broke: JOBS_CHECK,
        message: `a job could no longer use ${closed.point} as before; change its owner or mode`,
      }
    : null;
}

/** A failure that the engine or a busy machine may have caused. */
const isDoubtful = ({ sandbox, checks }: Report, done: JobsDone | null): boolean =>
  !sandbox.started ||
  checks.some(({ verdict }: CheckResult) => verdict === 'inconclusive') ||
  Boolean(done?.runs.some(({ cutOff }) => cutOff));

export class Attempts {
  /** The checks that must go on passing. */
  readonly mustPass: string[];
  readonly given: Report;
  /** What the jobs did on the sandbox as given. Null with no job. */
  readonly first: JobsDone | null;
  readonly #trials: Trials;
  readonly #expected: Results[];

  constructor(trials: Trials, given: Report, first: JobsDone | null, mustPass: string[]) {
    this.#trials = trials;
    this.given = given;
    this.first = first;
    this.mustPass = mustPass;
    this.#expected = first ? [first.results] : [];
  }

  /** A second trial of the sandbox as given shows which names are new every time. */
  async #missingFrom({ results }: JobsDone): Promise<string | null> {
    if (shortfall(this.#expected, results) && this.#expected.length < 2) {
      const { done } = await this.#trials.jobs('the jobs as they are, again', [], this.given.inventory as Inventory);
      if (done) this.#expected.push(done.results);
    }
    return shortfall(this.#expected, results);
  }

  async #once(changes: Change[]): Promise<Attempt & { isDoubtful: boolean }> {
    const count = plural(changes.length, 'change');
    const loss = await this.#trials.lossAtStart(changes);
    if (loss) {
      const trouble = { kind: 'breaks', broke: null, message: `on a copy, the entrypoint then ${loss}` } as const;
      return { trouble, isFinal: true, report: this.given, done: null, isDoubtful: false };
    }
    const report = await this.#trials.only(`the sandbox with ${count}`, changes, this.mustPass, [
      uncoveredCheck(this.given),
    ]);
    const weaker = report.inventory && weakerSetting(this.given, report);
    const early: Trouble | null = weaker
      ? { kind: 'weaker', broke: null, message: weaker }
      : (troubleIn(report) ?? shutOut(this.given, report));
    if (early || !this.first || !report.inventory) {
      const isFinal = early?.broke === null;
      return { trouble: early, isFinal, report, done: null, isDoubtful: !weaker && isDoubtful(report, null) };
    }
    const { done, report: ofJobs } = await this.#trials.jobs(`the jobs with ${count}`, changes, report.inventory);
    const message = 'without it the jobs write there, and those files are lost';
    if (done?.strayAt)
      return { trouble: { kind: 'needed', broke: null, message }, isFinal: true, report, done, isDoubtful: false };
    const failure = troubleIn(ofJobs);
    const missing = !failure && done && (await this.#missingFrom(done));
    const lost: Trouble | null = missing
      ? { kind: 'breaks', broke: JOBS_CHECK, message: `the jobs exited with 0, but ${missing}` }
      : null;
    return { trouble: failure ?? lost, isFinal: false, report, done, isDoubtful: isDoubtful(ofJobs, done) };
  }

  /** A doubtful failure is blamed on the changes only if the given sandbox still starts, and it happens again. */
  async try(changes: Change[]): Promise<Attempt> {
    const attempt = await this.#once(changes);
    if (!attempt.isDoubtful) return attempt;
    const again = await this.#once(changes);
    const control = again.isDoubtful ? await this.#trials.only('the sandbox as it is, again', [], []) : null;
    if (control?.sandbox.started === false)
      throw new Unfinished(`the sandbox no longer starts as it was given (${problemOf(control)})`);
    return again;
  }
}
