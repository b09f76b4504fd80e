// What a folder holds, at any depth. No link is followed, and names are bytes.
import { type BigIntStats, lstatSync } from 'node:fs';
import { asLatin1, bytesOf } from '../base/name-bytes.ts';
import { orNull, rawNames } from './files.ts';

export interface Bounds {
  entries: number;
  bytes: number;
}

export interface Tree {
  /** By their paths from the top, in latin1. The top itself is the empty path. */
  entries: Map<string, BigIntStats>;
  bytes: number;
  /** Every part could be listed. */
  isWhole: boolean;
  /** The walk stopped at one of its bounds. */
  isTooLarge: boolean;
}

export function listTree(top: string, most: Bounds): Tree {
  const tree: Tree = { entries: new Map(), bytes: 0, isWhole: true, isTooLarge: false };
  const waiting = [''];
  for (let path = waiting.pop(); path !== undefined && !tree.isTooLarge; path = waiting.pop()) {
    const full = bytesOf(asLatin1(top) + path);
    const status = orNull(() => lstatSync(full, { bigint: true }));
    const names = status?.isDirectory() ? orNull(() => rawNames(full, most.entries + 1)) : [];
    if (status) tree.entries.set(path, status);
    if (status?.isFile()) tree.bytes += Number(status.size);
    for (const name of names ?? []) waiting.push(`${path}/${name.toString('latin1')}`);
    tree.isWhole &&= status !== null && names !== null;
    tree.isTooLarge = tree.bytes > most.bytes || tree.entries.size + waiting.length > most.entries;
  }
  return tree;
}
