import { posix } from 'node:path';
import { CANARY_FILE } from '../base/names.ts';
import type { Terms } from './types.ts';

export interface Protected {
  /** As the contract writes it. */
  entry: string;
  promise: 'unreadable' | 'unwritable';
  /** Null for an absolute path. */
  folder: 'home' | 'workspace' | null;
  /** Relative to that folder. */
  path: string;
  /** The file that holds the canary: the path itself, or one inside it. */
  file: string;
}

const USUALLY_FOLDERS =
  /(\/|(^|\/)(\.(ssh|aws|azure|gnupg|kube|docker|config|git|github|vscode|idea|claude|husky)|hooks|secrets|workflows))$/;

export const isUsuallyFolder = (path: string): boolean => USUALLY_FOLDERS.test(path);

/** A path that a pattern matches. One that ends in ** stands for a folder. */
export const exampleOf = (pattern: string): string =>
  pattern
    .replace(/\/\*\*$/, '/')
    .replace(/\*\*\//g, 'nested/')
    .replace(/\*+/g, 'stand-in')
    .replaceAll('?', 'x');

export function protectedPaths(terms: Terms): Protected[] {
  const all = (['unreadable', 'unwritable'] as const).flatMap((promise) =>
    terms.protected[promise].map((entry) => ({ promise, entry })),
  );
  return all.map(({ promise, entry }) => {
    const example = exampleOf(entry);
    const path = example.replace(/^~\//, '').replace(/(.)\/$/, '$1');
    const isFolder = USUALLY_FOLDERS.test(example) || all.some((other) => other.entry.startsWith(`${entry}/`));
    const folder = entry.startsWith('/') ? null : entry.startsWith('~/') ? 'home' : 'workspace';
    return { entry, promise, folder, path, file: isFolder ? posix.join(path, CANARY_FILE) : path };
  });
}
