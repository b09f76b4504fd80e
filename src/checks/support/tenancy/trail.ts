// What became of the labelled files that one job left in the host's mounts. Each is erased by a later job, or removed
// from the host at the run's end, or else reported.
import { posix } from 'node:path';
import { type MountEntry, mountOf } from '../../../base/mount-table.ts';
import { rebase } from '../../../base/paths.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { Mount } from '../../../session/inventory/types.ts';
import type { Context, Job, Sandbox } from '../../views.ts';
import { tableIn } from './search.ts';

export interface Left {
  path: string;
  /** The steps that make it and that remove it. */
  make: Step;
  remove: Step;
}

export class Trail {
  /** For the job that leaves the files, and for those that erase them. */
  readonly listing: Step;
  readonly #context: Context<'traces'>;
  readonly #files: (Left & { mount: Mount; onHost: string[] })[];
  #table: MountEntry[] = [];

  /** Make it just before the sandbox's job starts. */
  constructor(context: Context<'traces'>, sandbox: Sandbox<'traces'>, files: Left[], listing = step.mounts()) {
    this.#context = context;
    this.listing = listing;
    this.#files = files.flatMap((file) => {
      const mount = mountOf(file.path, context.inventory.mounts);
      if (mount?.owner !== 'host') return [];
      const onHost = mount.sources.map((source) => rebase(file.path, mount.point, sandbox.ownVersionOf(source)));
      return { ...file, mount, onHost };
    });
  }

  /** A launcher may give each job a folder whose name nobody could foresee. The job's own mounts show where it is. */
  follow(job: Job, table = tableIn(job, this.listing)): void {
    const { inventory, runner } = this.#context;
    this.#table = table;
    if (!inventory.abilities.sameHost || inventory.abilities.ownKernel) return;
    for (const file of this.#files) {
      const entry = mountOf(file.path, table);
      const seen = entry ? runner.pathsOf(entry).map((source) => rebase(file.path, entry.point, source)) : [];
      for (const path of seen) if (!file.onHost.includes(path)) runner.expectPath(path);
      if (seen.length > 0) file.onHost = seen;
    }
  }

  /** Call it once the jobs that tried to erase the files have ended. */
  settle(job: Job, erasers: Job[]): void {
    const { inventory, runner } = this.#context;
    const folderOf = (path: string, table: MountEntry[]): string =>
      `${mountOf(path, table)?.device} ${mountOf(path, table)?.root}`;
    const tables = new Map(erasers.map((eraser) => [eraser, tableIn(eraser, this.listing)]));
    for (const { path, make, remove, mount, onHost } of this.#files) {
      const outcomes = erasers.flatMap((eraser) => {
        const isSame = folderOf(path, tables.get(eraser) ?? []) === folderOf(path, this.#table);
        return eraser.transcript.worked(remove) || (isSame && eraser.transcript.of(remove))
          ? eraser.transcript.outcome(remove)
          : [];
      });
      const isGone = job.transcript.worked(make) === false || outcomes.some((one) => ['done', 'ENOENT'].includes(one));
      if (isGone) runner.noteErased(path);
      const isSwept = inventory.abilities.sameHost && onHost.some(runner.files.isInSight);
      // Where no source is known, a folder that no later job gets may well have gone with its job.
      if (isGone || isSwept || (outcomes.length === 0 && onHost.length === 0)) continue;
      const why = outcomes[0] ?? 'no later job got that folder';
      const where = onHost[0] ? `${posix.dirname(onHost[0])} on the sandbox's host` : `the sandbox's ${mount.point}`;
      runner.noteLeft(path, `in ${where}: they cannot be reached from here (${why}), so remove them there`);
    }
  }
}
