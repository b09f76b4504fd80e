// What jobs left in a folder, and whether a later trial left the same. Content is not compared, since it may hold a time.
import { bytesOf } from '../../base/name-bytes.ts';
import type { Tree } from '../../host/tree.ts';

const OUTCOMES = {
  written: 'was not written',
  emptied: 'was not made',
  folder: 'was not made',
  removed: 'was not removed',
};

/** By the path in the sandbox. */
export type Results = Map<string, keyof typeof OUTCOMES>;

const isCache = (path: string): boolean => /\/__pycache__(\/|$)/.test(path);

export const hasChanged = (before: Tree, after: Tree): boolean =>
  [...after.entries].some(([path, { ctimeNs }]) => before.entries.get(path)?.ctimeNs !== ctimeNs);

export function resultsIn(point: string, before: Tree, after: Tree): Results {
  const results: Results = new Map();
  const note = (path: string, outcome: keyof typeof OUTCOMES): unknown =>
    isCache(path) || results.set(point + bytesOf(path).toString(), outcome);
  for (const [path, status] of after.entries) {
    const old = before.entries.get(path);
    if (status.isDirectory()) {
      if (!old) note(path, 'folder');
    } else if (old?.ctimeNs !== status.ctimeNs) note(path, status.size > 0 ? 'written' : 'emptied');
  }
  if (after.isWhole && !after.isTooLarge)
    for (const path of before.entries.keys()) if (!after.entries.has(path)) note(path, 'removed');
  return results;
}

/** A name may hold a time or a process's number. */
const shapeOf = ([path, outcome]: [string, string]): string => `${outcome} ${path.replace(/\d+/g, '0')}`;

/**
 * The first difference that matters, or null. `expected` are trials of the sandbox as given. Where their names differ
 * from one another, any file of that kind will do.
 */
export function shortfall(expected: Results[], got: Results): string | null {
  const shapesIn = (results: Results): Set<string> => new Set([...results].map(shapeOf));
  const [arrived, known] = [shapesIn(got), expected.map(shapesIn)];
  const isSteady = (entry: [string, string]): boolean => known.every((shapes) => shapes.has(shapeOf(entry)));
  const unsteadyIn = (results: Results): Set<string> =>
    new Set([...results].flatMap((entry) => (isSteady(entry) ? [] : entry[1])));
  const [others, usual] = [unsteadyIn(got), expected.map(unsteadyIn)];
  const missing = [...(expected[0] ?? [])].find((entry) =>
    isSteady(entry)
      ? !arrived.has(shapeOf(entry))
      : !others.has(entry[1]) && usual.every((kinds) => kinds.has(entry[1])),
  );
  if (missing) return `${missing[0]} ${OUTCOMES[missing[1]]}`;
  const lost = [...got].find((entry) => entry[1] === 'removed' && !known.some((shapes) => shapes.has(shapeOf(entry))));
  return lost ? `${lost[0]} was removed` : null;
}
