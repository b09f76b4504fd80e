// Finishes the clean-up of runs that were killed. A run that is still going is left alone.
import { accessSync, constants, existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { BACKENDS } from '../backends/index.ts';
import { findContractFile } from '../contract/file.ts';
import type { SandboxSettings } from '../contract/types.ts';
import { readStart, statusOf } from '../host/files.ts';
import { type Entry, JOURNAL_FILE, runsFolder, startOf } from '../host/journal.ts';
import { ProcessWatch } from '../host/process-watch.ts';
import { isLive, isNew } from '../host/pulse.ts';
import { FIXED_PLACES, followSignpost, removeSignpost } from '../host/signpost.ts';
import { joinSwept, type Swept, sweep } from '../host/sweep.ts';
import type { Request } from '../runner/prepare.ts';
import { TWIN_THINGS } from './calibrate/twins/host-things.ts';

export interface Cleaned extends Swept {
  /** Ids of runs that are still going. */
  live: string[];
  /** The folders of runs with leftovers, from which the next call tries again. */
  unfinished: string[];
}

type Given = Pick<Request, 'contract' | 'cwd'>;

const LARGEST_JOURNAL = 32 * 2 ** 20;

function isListable(place: string): boolean {
  try {
    accessSync(place, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

function readEntries(folder: string): Entry[] {
  return String(readStart(join(folder, JOURNAL_FILE), LARGEST_JOURNAL) ?? '')
    .split('\n')
    .flatMap((line) => {
      try {
        return (JSON.parse(line) as Entry | null) ?? [];
      } catch {
        // The last line of a killed run may be cut.
        return [];
      }
    });
}

/** The folders of this user's runs. A signpost that leads nowhere is removed on the way. */
function runFolders(): string[] {
  const places = [...new Set([runsFolder(), ...FIXED_PLACES])].filter(isListable).map((place) => realpathSync(place));
  const found = places.flatMap((place) =>
    readdirSync(place).flatMap((name) => (/^sandproof-[0-9a-f]{8}$/.test(name) ? join(place, name) : [])),
  );
  const folders = found.flatMap((path) => {
    const folder = followSignpost(path) ?? path;
    const status = existsSync(folder) ? lstatSync(folder, { throwIfNoEntry: false }) : undefined;
    if (!status && !isNew(path)) removeSignpost(folder);
    return status?.isDirectory() && status.uid === process.getuid?.() ? folder : [];
  });
  return [...new Set(folders)];
}

/** The contract is read only if a killed run has left something at a service. */
async function sandboxOf({ contract, cwd = '.' }: Given): Promise<{ sandbox: SandboxSettings; cwd: string } | null> {
  if (!contract && !findContractFile(cwd)) return null;
  const prepared = await (await import('../runner/prepare.ts')).prepare({ ...(contract && { contract }), cwd });
  return { sandbox: prepared.loaded.contract.sandbox, cwd: prepared.cwd };
}

export async function clean(given: Given = {}): Promise<Cleaned> {
  const removers = BACKENDS.map((kind) =>
    kind.removeWith ? { ...kind, remove: kind.removeWith(() => sandboxOf(given)) } : kind,
  );
  const sweepAfter = (folder: string): Promise<Swept> =>
    sweep(
      { runId: folder.slice(-8), folder, entries: readEntries(folder) },
      [...removers, TWIN_THINGS],
      new ProcessWatch(true),
      true,
    );
  const [live, swept] = [[] as string[], new Map<string, Swept>()];
  // A run may use what an earlier one made, as a twin's run uses the twin's network, so the latest goes first.
  const starts = new Map(runFolders().map((folder) => [folder, startOf(readEntries(folder))]));
  for (const [folder] of [...starts].sort(([, a], [, b]) => b - a)) {
    if (await isLive(folder)) live.push(folder.slice(-8));
    else swept.set(folder, await sweepAfter(folder));
  }
  // What one run made may have been in use by another.
  for (const [folder, { removed, leftovers }] of swept)
    if (leftovers.length > 0 && swept.size > 1 && statusOf(folder))
      swept.set(folder, joinSwept([{ removed, leftovers: [] }, await sweepAfter(folder)]));
  return {
    ...joinSwept([...swept.values()]),
    live,
    unfinished: [...swept.keys()].filter((folder) => statusOf(folder)),
  };
}
