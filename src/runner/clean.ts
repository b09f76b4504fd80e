// Finishes the clean-up of runs that were killed. A run that is still going is left alone.
import { once } from 'node:events';
import { accessSync, constants, existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { connect } from 'node:net';
import { basename, join } from 'node:path';
import { ENGINE_VARIABLE } from '../backends/engine/address.ts';
import { hasImage, removeImage } from '../calibrate/image.ts';
import { codeOf } from '../errors.ts';
import { readStart, statusOf } from '../host/files.ts';
import { ProcessWatch } from '../witnesses/process-watch.ts';
import { type Entry, JOURNAL_FILE, PULSE_FILE, runsFolder } from './journal.ts';
import { FIXED_PLACES, followSignpost, removeSignpost } from './signpost.ts';
import { type Swept, sweep } from './sweep.ts';

export interface Cleaned extends Swept {
  /** Ids of runs that are still going. */
  live: string[];
}

/** A run needs a moment between making its folder and listening in it. */
const STARTING_MS = 2000;

const LARGEST_JOURNAL = 32 * 2 ** 20;

const isNew = (path: string): boolean =>
  Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < STARTING_MS;

function isListable(place: string): boolean {
  try {
    accessSync(place, constants.R_OK);
    return true;
  } catch {
    return false;
  }
}

async function isLive(folder: string): Promise<boolean> {
  const pulse = join(folder, PULSE_FILE);
  if (!statusOf(pulse)?.isSocket()) return isNew(folder) && !statusOf(join(folder, JOURNAL_FILE));
  const socket = connect(pulse);
  const refusal = await once(socket, 'connect').then(() => undefined, codeOf);
  socket.destroy();
  return refusal !== 'ENOENT' && refusal !== 'ECONNREFUSED';
}

/** Podman's global flags that name a program, or a file that can. It remembers a container's own. */
const NAMES_PROGRAM = /^--(conmon|runtime|runtime-flag|network-cmd-path|hooks-dir|module|storage-opt)(=|$)/;

const withoutPrograms = (flags: string[]): string[] =>
  flags.filter((word, at) => !NAMES_PROGRAM.test(word) && NAMES_PROGRAM.exec(flags[at - 1] ?? '')?.[2] !== '');

/** A sandbox that confines nothing could have written to the journal, so it can name no program to run. */
function isTrusted(entry: Entry): boolean {
  if (entry.kind === 'cluster') return !('remove' in entry) && /^[a-z0-9][a-z0-9-]*$/.test(entry.namespace);
  if (entry.kind !== 'engine' || 'socket' in entry.address) return true;
  const words = entry.address.client;
  const client = words.findIndex((word) => ['docker', 'podman'].includes(basename(word)));
  if (client < 0 || !Object.keys(entry.address.environment).every((name) => ENGINE_VARIABLE.test(name))) return false;
  const sudo = words.slice(0, client);
  entry.address.client = [
    ...(sudo.length > 0 ? ['sudo'] : []),
    basename(words[client] ?? ''),
    ...withoutPrograms(words.slice(client + 1)),
  ];
  return true;
}

function readEntries(folder: string): Entry[] {
  return String(readStart(join(folder, JOURNAL_FILE), LARGEST_JOURNAL) ?? '')
    .split('\n')
    .flatMap((line) => {
      try {
        const entry = JSON.parse(line) as Entry;
        return isTrusted(entry) ? entry : [];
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
  // An image can go only after the containers of other runs that used it.
  return [...new Set(folders)].sort((a, b) => Number(hasImage(a)) - Number(hasImage(b)));
}

export async function clean(): Promise<Cleaned> {
  const cleaned: Cleaned = { removed: [], leftovers: [], live: [] };
  for (const folder of runFolders()) {
    const runId = folder.slice(-8);
    if (await isLive(folder)) {
      cleaned.live.push(runId);
      continue;
    }
    const image = hasImage(folder) ? await removeImage(runId) : null;
    cleaned.removed.push(...(image?.removed ?? []));
    const { removed, leftovers } = image?.leftovers.length
      ? image
      : await sweep(runId, folder, readEntries(folder), new ProcessWatch(true));
    cleaned.removed.push(...removed);
    cleaned.leftovers.push(...leftovers);
  }
  return cleaned;
}
