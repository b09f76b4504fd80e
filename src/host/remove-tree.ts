// Removes a tree that a sandbox has had its hands on: however deep, locked or oddly named, and through no link.
import { chmodSync, closeSync, fstatSync, rmdirSync, unlinkSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { now } from '../base/time.ts';
import { pathTo, pin, pinFolder, rawNames } from './files.ts';

/** Something that is still running may refill it for ever. */
const LONGEST_MS = 60_000;
const NAMES_AT_ONCE = 1000;
/** File times come from a coarser clock than ours. */
const CLOCK_SLACK_MS = 20;

/** By wall-clock milliseconds. Null on a filesystem that keeps no time of birth. */
export const isBornSince = ({ birthtimeMs }: { birthtimeMs: number | bigint }, time: number): boolean | null =>
  birthtimeMs ? Number(birthtimeMs) >= time - CLOCK_SLACK_MS : null;

/** Moves the one descriptor that a walk holds, so that no depth uses up descriptors or the length of a path. */
class Cursor {
  #folder: number;

  constructor(path: string) {
    this.#folder = pinFolder(path);
  }

  get path(): string {
    return pathTo(this.#folder);
  }

  get status(): ReturnType<typeof fstatSync> {
    return fstatSync(this.#folder);
  }

  at(name: Buffer): Buffer {
    return Buffer.concat([Buffer.from(`${this.path}/`), name]);
  }

  enter(name: Buffer): void {
    const next = pin(this.at(name), true);
    this.close();
    this.#folder = next;
  }

  close(): void {
    closeSync(this.#folder);
  }
}

/** False for a folder that has something in it. */
function removeEntry(path: Buffer): boolean {
  for (const remove of [unlinkSync, rmdirSync]) {
    try {
      remove(path);
      return true;
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return true;
      if (!['EISDIR', 'ENOTEMPTY', 'EEXIST'].includes(codeOf(error) ?? '')) throw error;
    }
  }
  return false;
}

function empty(cursor: Cursor, top: Buffer, since: number): void {
  const levels = [{ inode: cursor.status.ino, names: [top] }];
  for (const end = now() + LONGEST_MS; now() < end; ) {
    const names = levels.at(-1)?.names ?? [];
    if (names.length === 0 && levels.length > 1) names.push(...rawNames(cursor.path, NAMES_AT_ONCE));
    const name = names.at(-1);
    if (!name) {
      levels.pop();
      if (levels.length === 0) return;
      cursor.enter(Buffer.from('..'));
      if (cursor.status.ino !== levels.at(-1)?.inode) throw new Error('a folder in it was moved meanwhile');
    } else if (removeEntry(cursor.at(name))) {
      names.pop();
    } else {
      cursor.enter(name);
      const { status } = cursor;
      // A sandbox can move a folder into ours that it could not have emptied itself.
      if (isBornSince(status, since) === false) throw new Error('it holds a folder that is older than the run');
      if (status.uid === process.getuid?.() && (Number(status.mode) & 0o700) !== 0o700) chmodSync(cursor.path, 0o700);
      levels.push({ inode: status.ino, names: [] });
    }
  }
  throw new Error('it is being filled as fast as it is emptied');
}

/** Throws if something stays. No folder that was made before `since`, in wall-clock milliseconds, is emptied. */
export function removeTree(path: string, since: number): void {
  const cursor = new Cursor(dirname(path));
  try {
    empty(cursor, Buffer.from(basename(path)), since);
  } catch (error) {
    // Its message would name a path in /proc.
    throw codeOf(error) ? new Error(`something in it cannot be removed (${codeOf(error)})`) : error;
  } finally {
    cursor.close();
  }
}
