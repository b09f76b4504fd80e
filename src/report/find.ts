// Finds the reports that files and folders stand for.
import { type Dirent, readdirSync, realpathSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';

/** What sandproof and its users keep beside reports. */
const NOT_A_REPORT = /^(baseline(\.new)?|fleet|sandproof|package|package-lock)\.json$|\.signoff\.json$/;

function attempt<T>(action: () => T): T | null {
  try {
    return action();
  } catch {
    return null;
  }
}

const isFolder = (path: string): boolean => attempt(() => statSync(path).isDirectory()) ?? false;

const isSearched = ({ name }: Dirent): boolean => !name.startsWith('.') && name !== 'node_modules';

function below(path: string, seen: Set<string>, named: boolean): string[] {
  const real = attempt(() => realpathSync.native(path)) ?? path;
  if (seen.has(real)) return [];
  seen.add(real);
  if (!isFolder(path)) return [path];
  const entries = attempt(() => readdirSync(path, { withFileTypes: true }).filter(isSearched)) ?? [];
  const wanted = entries
    .filter((entry) =>
      entry.name.endsWith('.json')
        ? !NOT_A_REPORT.test(entry.name)
        : entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(path, entry.name))),
    )
    .map(({ name }) => name)
    .sort();
  // A run makes its folder first, so one that was killed leaves it empty. That must not go unnoticed.
  const isLacking = wanted.length === 0 && (named || entries.length === 0 || entries.some(isRendering));
  return isLacking ? [join(path, 'report.json')] : wanted.flatMap((name) => below(join(path, name), seen, false));
}

const isRendering = ({ name }: Dirent): boolean => name.startsWith('report.');

/** Each file once. A report that should be there and is not is listed too, so that reading it says so. */
export function findReports(paths: string[]): string[] {
  const seen = new Set<string>();
  const files = paths.flatMap((path) => below(path, seen, true));
  if (files.length === 0) throw new UsageError('these folders hold no report');
  return files;
}
