import { posix } from 'node:path';
import type { Json } from './json.ts';

/** Whether `path` is `folder` or lies below it. Both are absolute and normalised. */
export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`);
}

/** `path` as it appears when `from` is mounted at `to`. */
export function rebase(path: string, from: string, to: string): string {
  const rest = path.slice(from.length).replace(/^\//, '');
  return rest ? `${to === '/' ? '' : to}/${rest}` : to;
}

/** The folders above a relative path, from the top down. */
export function parentsOf(path: string): string[] {
  const parent = posix.dirname(path);
  return parent === '.' || parent === '/' ? [] : [...parentsOf(parent), parent];
}

/** With {here} in place of the contract's folder. `path` may go on after a colon. */
export function fromHere<T extends Json>(folder: string, path: T): T | string {
  if (typeof path !== 'string' || folder === '/' || !path.startsWith(folder)) return path;
  const rest = path.slice(folder.length);
  return /^([/:]|$)/.test(rest) ? `{here}${rest}` : path;
}
