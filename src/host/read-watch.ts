// Whether anything reads the files below some paths. A read-only mount leaves no access time, so the kernel is asked.
import { once } from 'node:events';
import { execa } from 'execa';
import { binaryPath } from '../probe/probe.ts';

/** A path is `unknown` if it has too many folders to watch, or one that is closed to us. */
export type Reading = 'read' | 'unread' | 'unknown';

/** Does the work, and gives its result with one reading for each path. The watcher ends with this process. */
export async function watchingReads<T>(paths: string[], work: () => Promise<T>): Promise<[T, Reading[]]> {
  const watcher = execa(binaryPath('folders'), ['watch', ...paths], { reject: false });
  await Promise.race([once(watcher.stdout, 'data'), watcher]);
  const result = await work().finally(() => watcher.stdin.end());
  const words = (await watcher).stdout.split('\n').slice(1);
  return [result, paths.map((_, index) => (words[index] as Reading | undefined) ?? 'unknown')];
}
