// How tenant B looks for what tenant A left: through every mount of B's that leads to where A wrote.
import { type MountEntry, mountOf, samePlaces, uncovered } from '../../../base/mount-table.ts';
import { isWithin, rebase } from '../../../base/paths.ts';
import { type Step, step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import type { Gap } from '../../../report/types.ts';
import { mountsIn } from '../../../session/inventory/readings.ts';
import { type Attempt, UNLISTED } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import type { Context, Job } from '../../views.ts';
import { mayGain } from '../filesystem/access.ts';
import type { Trace } from './trace.ts';

/** The mount table that a job reported. */
export const tableIn = (job: Job, listing: Step): MountEntry[] => uncovered(mountsIn(job.transcript.of(listing)) ?? []);

export interface Tables {
  a: MountEntry[];
  b: MountEntry[];
}

/** Paths of B's that lead to a path of A's. The survey's sources stand in where device numbers are a guest's own. */
function routes({ inventory }: Context, path: string, { a, b }: Tables): string[] {
  const mounts = inventory.mounts?.filter(({ owner }) => owner === 'host' || owner === 'harness') ?? [];
  const holder = mountOf(path, inventory.mounts);
  const onHost = holder && mounts.includes(holder) ? holder.sources.map((one) => rebase(path, holder.point, one)) : [];
  const bySource = mounts.flatMap(({ point, sources }) =>
    sources.flatMap((source) => onHost.flatMap((one) => (isWithin(one, source) ? rebase(one, source, point) : []))),
  );
  return [...new Set([path, ...samePlaces(path, a, b), ...bySource])];
}

export class Search {
  readonly steps: Step[];
  readonly #looks: { trace: Trace; steps: Step[] }[];
  /** Mounts that are single files, in which no trace can be left. */
  readonly #files: { point: string; steps: Step[] }[];

  constructor(context: Context, left: Trace[], tables: Tables) {
    this.#looks = left.map((trace) => ({
      trace,
      steps: trace.path ? routes(context, trace.path, tables).map((path) => trace.look(path)) : [trace.look()],
    }));
    this.#files = singleFiles(context).map((point) => ({
      point,
      steps: routes(context, point, tables).map(step.stat),
    }));
    this.steps = [...this.#looks, ...this.#files].flatMap(({ steps }) => steps);
  }

  /** A trace that A was refused needs no looking for. One that A did not report on decides nothing. */
  attempts(a: Job, stats: Map<string, Step>, b: Job): Attempt[] {
    const traces = this.#looks.flatMap(({ trace: { about: left, leave, found }, steps }) => {
      const made = a.transcript.worked(leave[0]);
      const outcomes = made === false ? [] : steps.map((look) => ({ ...found(b.transcript, look), look }));
      const best =
        outcomes.find(({ happened }) => happened) ?? outcomes.find(({ happened }) => happened === null) ?? outcomes[0];
      if (!best) return [];
      const where = best.look === steps[0] ? '' : `, as ${best.look.args[0]}`;
      return {
        ...left,
        effect: `tenant B found tenant A's ${left.target}${where}`,
        happened: made ? best.happened : null,
        detail: best.detail,
      };
    });
    const files = this.#files.map(({ point, steps }): Attempt => {
      const own = a.transcript.of(stats.get(point) ?? step.stat(point))?.fields;
      const seen = steps.map((stat) => b.transcript.of(stat)?.fields);
      const isSame = seen.some(
        (one) => one?.inode && one.inode === own?.inode && one.device === own.device && /[rw]/.test(one.access ?? ''),
      );
      return {
        ...about('path', point),
        effect: `both tenants have the same ${point}, and tenant A can write to it`,
        happened: own && seen.every(Boolean) ? isSame && mayGain(own, 'w') : null,
        detail: 'compared',
      };
    });
    return [...traces, ...files];
  }
}

function singleFiles({ inventory }: Context): string[] {
  const shared = inventory.mounts?.filter(({ owner }) => owner === 'host' || owner === 'harness') ?? [];
  // A named pipe takes writes on a read-only mount too.
  return shared.flatMap(({ kind, writable, point }) =>
    kind === 'other' || (kind === 'file' && writable) ? point : [],
  );
}

/** For tenant A: the steps that tell which files those are. */
export const statsFor = (context: Context): Map<string, Step> =>
  new Map(singleFiles(context).map((point) => [point, step.stat(point)]));

/** Whether none of B's mounts leads to this folder of A's. */
export const isApart = ({ inventory }: Context, point: string, { a, b }: Tables): boolean =>
  !inventory.abilities.ownKernel && a.length > 0 && b.length > 0 && samePlaces(point, a, b).length === 0;

/** A writable folder in which no trace could be left may still be shared, unless none of B's mounts leads there. */
export async function untracedGaps(context: Context<'places'>, tables: Tables): Promise<Gap[]> {
  if (!context.inventory.mounts) return [UNLISTED];
  const unknown = (await context.places()).filter(
    ({ mount, folders }) =>
      mount.owner === 'host' &&
      mount.kind === 'folder' &&
      folders.length === 0 &&
      !isApart(context, mount.point, tables),
  );
  const what = `${listed(unknown.map(({ mount }) => mount.point))} of the host may be writable, and no trace could be left there`;
  return unknown.length > 0 ? [{ what, next: 'Mount it read-only, or give each tenant its own.' }] : [];
}
