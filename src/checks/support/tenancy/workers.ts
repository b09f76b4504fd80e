// A pool may hand tenant B another worker than tenant A's. So B comes again, until it has met that one.
import { mountOf } from '../../../base/mount-table.ts';
import { RIVALS } from '../../../base/names.ts';
import { step } from '../../../probe/steps.ts';
import { textOf } from '../../../probe/transcript.ts';
import type { Context, Job } from '../../views.ts';
import { tableIn } from './search.ts';

/** While every visit finds a new worker, B comes this often: to a pool that is known to last, and to any other. */
const MOST_VISITS = { reused: 32, unknown: 8 };
/** It gives up after this many in a row that found no new one. */
const MOST_REPEATS = 6;

const sharedPoints = ({ inventory }: Context): string[] =>
  inventory.mounts?.flatMap(({ owner, readOnly, point }) =>
    !readOnly && (owner === 'host' || owner === 'harness') ? point : [],
  ) ?? [];

/** Whether each job gets a sandbox of its own, with mounts that no launcher chooses. */
export function hasNoPool(context: Context<'survivors'>, a: Job<'survivors'>): boolean {
  const { throwaway, direct, existing } = context.inventory.abilities;
  return throwaway || (direct && !existing && sharedPoints(context).length === 0 && a.living().length === 0);
}

export class Workers {
  readonly listing = step.mounts();
  readonly #self = step.self();
  readonly #first = step.read('/proc/1/stat', 1024);
  readonly #boot = step.read('/proc/sys/kernel/random/boot_id');
  /** For each job, to tell its worker. */
  readonly steps = [this.listing, this.#self, this.#first, this.#boot];
  readonly #context: Context;
  readonly #visits: string[] = [];

  constructor(context: Context) {
    this.#context = context;
  }

  /** Its kernel, when its first process started, whom it runs as and where, and the host folders that it may write. */
  identityOf(job: Job): string {
    const { transcript } = job;
    const table = tableIn(job, this.listing);
    const folders = sharedPoints(this.#context)
      .map((point) => mountOf(point, table))
      .map((one) => `${one?.device}${one?.root}`);
    const started = textOf(transcript.of(this.#first))
      ?.replace(/^.*\) /s, '')
      .split(' ')[19];
    const { uid, folder } = transcript.of(this.#self)?.fields ?? {};
    // Where processes end with each job, the folders alone make the worker.
    const process = this.#context.inventory.abilities.existing || folders.length === 0 ? started : '';
    // Nothing tells a service's interpreters apart, so each visit may be to a new one.
    const { runtime, abilities } = this.#context.inventory;
    const unknown = runtime && !abilities.hasLauncher ? job.tag : '';
    return JSON.stringify([textOf(transcript.of(this.#boot)), process, uid, folder, folders, unknown]);
  }

  get visits(): number {
    return this.#visits.length;
  }

  /** Notes B's visit. `met` is whether it was A's worker, and `again` whether another is worth it. */
  visited(a: Job, b: Job): { met: boolean; again: boolean } {
    const [wanted, worker] = [this.identityOf(a), this.identityOf(b)];
    this.#visits.push(worker);
    const lastNew = this.#visits.findLastIndex((one, at) => this.#visits.indexOf(one) === at);
    const mayLast = this.#context.inventory.abilities.existing || sharedPoints(this.#context).length > 0;
    const isWorthIt =
      this.visits < MOST_VISITS[mayLast ? 'reused' : 'unknown'] && this.visits - lastNew <= MOST_REPEATS;
    const met = worker === wanted;
    return { met, again: !met && isWorthIt && !wanted.includes(RIVALS.a) };
  }
}
