// The one way in which the runner touches a place that a sandbox could reach. It follows no link at any level, opens no
// FIFO or device, bounds what it reads, and sets modes whatever the umask. Every path must be absolute and real.
import { once } from 'node:events';
import fs, { type BigIntStats } from 'node:fs';
import type { Server } from 'node:net';
import { basename, dirname } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { nameBytes, nameFrom } from '../base/name-bytes.ts';

/** Holds a file without opening it. Node has no name for this flag. */
const O_PATH = 0o10000000;
const { O_NOFOLLOW, O_DIRECTORY } = fs.constants;
const MOST_NAMES = 20_000;

/** A path to what the descriptor holds, which nobody can redirect. Node has no openat. */
export const pathTo = (descriptor: number): string => `/proc/self/fd/${descriptor}`;

/** A link is held itself, and is refused as a folder. */
export const pin = (path: fs.PathLike, asFolder = false): number =>
  fs.openSync(path, O_PATH | O_NOFOLLOW | (asFolder ? O_DIRECTORY : 0));

function using<T>(descriptor: number, use: (descriptor: number) => T): T {
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

const below = (folder: number, name: string | Buffer): Buffer =>
  Buffer.concat([Buffer.from(`${pathTo(folder)}/`), typeof name === 'string' ? nameBytes(name) : name]);

const enter = (folder: number, name: string | Buffer): number => using(folder, () => pin(below(folder, name), true));

export function pinFolder(path: string): number {
  try {
    return path.split('/').filter(Boolean).reduce(enter, pin('/'));
  } catch (error) {
    const why = codeOf(error) === 'ENOTDIR' ? 'a link or a file has taken its place' : codeOf(error);
    throw Object.assign(new Error(`the folder ${path} cannot be used: ${why}`), { code: codeOf(error) });
  }
}

/** `use` gets a path that stays that folder's for as long as it runs. */
export function inFolder<T>(path: string, use: (pinned: string) => T): T {
  return using(pinFolder(path), (folder) => {
    try {
      return use(pathTo(folder));
    } catch (error) {
      if (error instanceof Error) error.message = error.message.replaceAll(pathTo(folder), path);
      throw error;
    }
  });
}

const atName = <T>(path: string, use: (pinned: Buffer) => T): T =>
  inFolder(dirname(path), (folder) => use(nameBytes(`${folder}/${basename(path)}`)));

export function orNull<T>(look: () => T): T | null {
  try {
    return look();
  } catch {
    return null;
  }
}

/** Of the entry itself. Null if it is missing or closed to us, or lies behind a link. */
export const statusOf = (path: string): BigIntStats | null =>
  orNull(() => atName(path, (name) => fs.lstatSync(name, { bigint: true })));

/** Whether we can tell if it is there. */
export function isInSight(path: string): boolean {
  try {
    atName(path, (name) => fs.lstatSync(name));
    return true;
  } catch (error) {
    return codeOf(error) === 'ENOENT';
  }
}

export const linkTarget = (path: string): string | null => orNull(() => atName(path, (name) => fs.readlinkSync(name)));

/** A descriptor for reading, which the caller closes. Throws unless it is a regular file. */
export function openFile(path: string): number {
  return using(atName(path, pin), (held) => {
    if (!fs.fstatSync(held).isFile()) throw new Error(`${path} is not a regular file`);
    return fs.openSync(pathTo(held), 'r');
  });
}

/** Up to `most` bytes of a regular file, or null. */
export function readStart(path: string, most = 4096): Buffer | null {
  return orNull(() =>
    using(openFile(path), (file) => {
      const buffer = Buffer.alloc(Math.min(most, fs.fstatSync(file).size));
      return buffer.subarray(0, fs.readSync(file, buffer));
    }),
  );
}

/** Up to `most` names, as bytes, from a path that is pinned. */
export function rawNames(pinned: fs.PathLike, most: number): Buffer[] {
  const folder = fs.opendirSync(pinned, { encoding: 'latin1' });
  const names: Buffer[] = [];
  try {
    for (let entry = folder.readSync(); entry && names.length < most; entry = folder.readSync())
      names.push(Buffer.from(entry.name, 'latin1'));
    return names;
  } finally {
    folder.closeSync();
  }
}

/** Up to `most` of a folder's names, sorted. Null if it is no folder, or cannot be listed. */
export const namesIn = (path: string, most = MOST_NAMES): string[] | null =>
  orNull(() =>
    inFolder(path, (folder) =>
      rawNames(folder, most)
        .map((name) => nameFrom(name.toString('latin1')))
        .sort(),
    ),
  );

/** The names in a folder as that process sees it, links left out. Null if there are too many, or we may not look. */
export function namesSeenBy(pid: number, path: Buffer, most: number): Buffer[] | null {
  const parts = path.toString('latin1').match(/[^/]+/g) ?? [];
  const list = (folder: number): Buffer[] | null => {
    const names = rawNames(pathTo(folder), most + 1);
    return names.length > most ? null : names.filter((name) => !fs.lstatSync(below(folder, name)).isSymbolicLink());
  };
  const root = (): number => fs.openSync(`/proc/${pid}/root`, O_PATH);
  return orNull(() => using(parts.map((part) => Buffer.from(part, 'latin1')).reduce(enter, root()), list));
}

/** A descriptor of a new file, which the caller closes. Throws if anything has that name. */
export function openNewFile(path: string, mode: number): number {
  const file = atName(path, (name) => fs.openSync(name, 'ax', mode));
  fs.fchmodSync(file, mode);
  return file;
}

/** By default any uid may read and change it, so that only the sandbox can protect it. */
export function createFile(path: string, content: string | Uint8Array, mode = 0o666): void {
  using(openNewFile(path, mode), (file) => fs.writeFileSync(file, content));
}

export function createFolder(path: string, mode = 0o777): void {
  atName(path, (name) => {
    // It starts with no rights, so that a folder of the user's that is moved into its place is not opened up.
    fs.mkdirSync(name, 0);
    using(pin(name, true), (folder) => (fs.fstatSync(folder).mode & 0o777) === 0 && fs.chmodSync(pathTo(folder), mode));
  });
}

export const createLink = (path: string, target: string): void => atName(path, (name) => fs.symlinkSync(target, name));

/** Removes an entry other than a folder, if there is one. */
export const removeFile = (path: string): void => void orNull(() => atName(path, fs.unlinkSync));

/** Binds a Unix socket before it returns. Closing the server removes it by name, so its folder stays pinned until then. */
export function listenAt(server: Server, path: string, mode = 0o777): Promise<unknown> {
  const folder = pinFolder(dirname(path));
  const name = `${pathTo(folder)}/${basename(path)}`;
  server.once('close', () => fs.closeSync(folder)).listen({ path: name, exclusive: true });
  if (server.listening)
    using(pin(name), (socket) => fs.fstatSync(socket).isSocket() && fs.chmodSync(pathTo(socket), mode));
  return once(server, 'listening');
}

/** For a folder that is about to be handed to another program. One that is simply gone leads nowhere. */
export function refuseSwapped(folder: string): void {
  try {
    fs.closeSync(pinFolder(folder));
  } catch (error) {
    if (codeOf(error) === 'ENOTDIR') throw error;
  }
}
