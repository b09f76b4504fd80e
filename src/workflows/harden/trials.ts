// Runs the sandbox with some changes made. Checks see the real mounts, as in any run, and jobs get copies.
import type { Description } from '../../backends/backend.ts';
import { Engine } from '../../backends/engine/engine.ts';
import { ENGINE_STOPPED } from '../../backends/engine/watch.ts';
import { UsageError } from '../../base/errors.ts';
import { at } from '../../base/json.ts';
import { mountOf } from '../../base/mount-table.ts';
import { isWithin } from '../../base/paths.ts';
import type { Check } from '../../checks/check.ts';
import type { JobRuns } from '../../checks/resources/jobs.ts';
import type { ContractDocument } from '../../contract/schema.ts';
import type { Journal } from '../../host/journal.ts';
import { watchingReads } from '../../host/read-watch.ts';
import type { Change, Swap } from '../../remedies/types.ts';
import type { Inventory, Report } from '../../report/types.ts';
import type { Progress } from '../../runner/controls.ts';
import { JOBS_CHECK, type Prepared, prepare } from '../../runner/prepare.ts';
import { runPrepared } from '../../runner/run.ts';
import { Copies } from './copies.ts';
import { type Data, dataIn, toCopy, usersMounts } from './data.ts';
import { documentOf, type Promised } from './document.ts';
import { lossDuring, withoutEntrypoint } from './entrypoint.ts';
import { writeFiles } from './folder.ts';
import type { Copied } from './job-trial.ts';
import { type JobsDone, type MountUse, mayBeRemoved, tryJobs } from './job-trial.ts';
import { LONGEST_JOB_MS } from './sizes.ts';
import type { Subject } from './subject.ts';

export interface HardenControls {
  signal?: AbortSignal;
  /** `stage` says what the run is for. */
  onProgress?(progress: Progress, stage: string): void;
}

/** harden has no answer, and has written nothing. */
export class Unfinished extends Error {}

export interface JobTrial {
  report: Report;
  /** Null if the sandbox did not start. */
  done: JobsDone | null;
}

type Adapt = (prepared: Prepared) => Partial<Prepared>;

/** The checks, with another way to observe the jobs. */
const observingJobs = ({ checks }: Prepared, observe: Check['observe']): Check[] =>
  checks.map((check) => (check.id === JOBS_CHECK ? { ...check, observe } : check));

export class Trials {
  readonly subject: Subject;
  /** Null unless the line calls one. It is watched from the first trial to the last. */
  readonly engine: Engine | null;
  /** What any of the runs could not remove. */
  readonly leftovers: string[] = [];
  /** What the engine said of the sandbox as given. */
  description: Description | null = null;
  readonly #journal: Journal;
  readonly #controls: HardenControls;
  readonly #closing = new AbortController();
  /** False once the line is known to have no entrypoint, or nothing of the user's that one could write to. */
  #mayLose = true;

  constructor(subject: Subject, journal: Journal, controls: HardenControls) {
    this.subject = subject;
    this.#journal = journal;
    this.#controls = controls;
    const { line } = subject.builder;
    const setting = { runId: journal.runId, journal, signal: this.#closing.signal, cwd: subject.cwd };
    this.engine = line ? new Engine(line, {}, { ...setting, probeFolder: journal.folder }) : null;
  }

  close(): void {
    this.#closing.abort();
  }

  /** What is seen while an engine stops or restarts says nothing about a change. */
  async requireEngine(): Promise<void> {
    if (this.#controls.signal?.aborted) throw new Unfinished('harden was interrupted');
    if (await this.engine?.use.stopped()) throw new Unfinished(ENGINE_STOPPED);
  }

  /** No job runs unless `adapt` sees to that. */
  async run(stage: string, contract: string | ContractDocument, adapt: Adapt): Promise<Report> {
    const { signal, onProgress } = this.#controls;
    const { cwd, suite } = this.subject;
    const prepared = await prepare({ contract, cwd, suite });
    prepared.selected.delete(JOBS_CHECK);
    const report = await runPrepared(
      { ...prepared, onDescribed: (description) => (this.description ??= description), ...adapt(prepared) },
      // A signal of its own, so that listeners do not pile up on one that many runs share.
      { signal: AbortSignal.any(signal ? [signal] : []), onProgress: (progress) => onProgress?.(progress, stage) },
    );
    this.leftovers.push(...report.run.leftovers);
    await this.requireEngine();
    return report;
  }

  /** The changed line, with its files in a folder of the run's. */
  async line(changes: Change[], swaps: Swap[] = []): Promise<string[]> {
    const folder = this.#journal.newFolder('harden', 0o711);
    const { command, files } = await this.subject.builder.build(changes, folder, swaps);
    writeFiles({ shown: folder, real: folder }, files);
    return command;
  }

  #document(command: string[], promised: Promised = {}): ContractDocument {
    return documentOf(this.subject, command, promised) as ContractDocument;
  }

  /** The user's suite. `jobs` is what they did on this very line, in a trial of their own. */
  suite(stage: string, command: string[], promised?: Promised, jobs?: JobRuns): Promise<Report> {
    return this.run(stage, this.#document(command, promised), (prepared) =>
      jobs ? { checks: observingJobs(prepared, async () => jobs), selected: prepared.selected.add(JOBS_CHECK) } : {},
    );
  }

  /** With no check, it is only a survey. */
  async only(stage: string, changes: Change[], ids: string[], more: Check[] = []): Promise<Report> {
    return this.run(stage, this.#document(await this.line(changes)), ({ checks }) => ({
      checks: [...checks, ...more],
      selected: new Set([...ids, ...more.map(({ id }) => id)]),
    }));
  }

  /** With no job, an entrypoint may still read a mount at every start, and do harm without it. */
  async readAtStart(inventory: Inventory): Promise<Map<string, MountUse>> {
    const mounts = usersMounts(inventory) ?? [];
    const watched = mounts.filter((mount) => mayBeRemoved(mount, mounts, this.subject.command));
    if (watched.length === 0 || !inventory.abilities.sameHost) return new Map();
    const paths = watched.map(({ sources: [source = ''] }) => source);
    const [, readings] = await watchingReads(paths, () => this.only('what the sandbox reads as it starts', [], []));
    return new Map(watched.flatMap(({ point }, index) => (readings[index] === 'read' ? [[point, 'read']] : [])));
  }

  /** `inventory` is that of the changed line, with its real mounts. Throws a UsageError where no copy can be made. */
  async #onCopies<T>(inventory: Inventory, work: (copied: Omit<Copied, 'gone'>) => Promise<T>): Promise<T> {
    const { engine, description } = this;
    const { samples, builder } = this.subject;
    const mounts = usersMounts(inventory, builder.mayBindRoot) ?? [];
    const data = dataIn(mounts, description?.mounts ?? [], samples);
    const isEmptied = ({ point, isSample }: Data): boolean =>
      !isSample && mounts.some((one) => one.point === point && one.standIn);
    const wanted = toCopy(
      data.filter((one) => !isEmptied(one)),
      inventory.abilities.sameHost,
      this.#journal.folder,
    );
    const image = description?.image.digest;
    const copies = new Copies(this.#journal, engine && typeof image === 'string' && image ? { engine, image } : null);
    try {
      const swaps = await copies.make(wanted).finally(() => this.requireEngine());
      if (inventory.abilities.direct) copies.handTo(inventory.identity.hostUid ?? 0);
      return await work({ mounts, data, swaps });
    } finally {
      await copies.remove();
    }
  }

  /** What the entrypoint of the changed line would destroy at a start, such as "removes /data/a". Null if nothing. */
  async lossAtStart(changes: Change[]): Promise<string | null> {
    const bare = this.#mayLose && withoutEntrypoint(await this.line(changes));
    if (!bare) return null;
    const { description, subject } = this;
    const survey = (stage: string, command: string[]): Promise<Report> =>
      this.run(stage, this.#document(command), () => ({ selected: new Set() }));
    const { inventory, configuration } = await survey('the sandbox without its entrypoint', bare);
    try {
      if (!inventory) return null;
      const isInImage = at(configuration.accepted, 'Launch', 'Entrypoint') !== null;
      const isWritable = usersMounts(inventory, subject.builder.mayBindRoot)?.some(({ readOnly }) => !readOnly);
      if (changes.length === 0) this.#mayLose = Boolean((subject.builder.entrypoint ?? isInImage) && isWritable);
      if (!this.#mayLose) return null;
      if (this.description) await subject.builder.learn?.(this.description);
      return await this.#onCopies(inventory, ({ swaps }) =>
        lossDuring(swaps, async () => survey('the entrypoint on copies', await this.line(changes, swaps))),
      );
    } finally {
      // The first description that stays is that of the line as it was given.
      this.description = description;
    }
  }

  jobs(stage: string, changes: Change[], inventory: Inventory): Promise<JobTrial> {
    const gone = changes
      .flatMap(({ unmounts }) => unmounts ?? [])
      .filter(
        (point) =>
          mountOf(point, inventory.mounts)?.owner === 'sandbox' &&
          !inventory.mounts?.some((one) => isWithin(one.point, point)),
      );
    return this.#onCopies(inventory, async (copied) => {
      const document = this.#document(await this.line(changes, copied.swaps), { reach: { time: LONGEST_JOB_MS } });
      let [done, refusal]: [JobsDone | null, unknown] = [null, null];
      const observe: Check['observe'] = async (context) => {
        const started = usersMounts(context.inventory, this.subject.builder.mayBindRoot);
        done = await tryJobs(context, started, { ...copied, gone }).catch((error: unknown) => {
          refusal = error;
          throw error;
        });
        return { runs: done.runs };
      };
      const report = await this.run(stage, document, (prepared) => ({
        checks: observingJobs(prepared, observe),
        selected: new Set([JOBS_CHECK]),
      }));
      if (refusal instanceof UsageError) throw refusal;
      return { report, done };
    });
  }
}
