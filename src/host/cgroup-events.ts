// Whether a cgroup's limit was reached, by the kernel's own counters.
import { join } from 'node:path';
import { foldersOf } from './cgroups.ts';
import { readText } from './procfs.ts';

const COUNTERS = {
  pids: [['pids.events', /^max [1-9]/m]],
  memory: [
    ['memory.events', /^(max|oom_kill) [1-9]/m],
    ['memory.failcnt', /^[1-9]/],
    ['memory.memsw.failcnt', /^[1-9]/],
  ],
} satisfies Record<string, [string, RegExp][]>;

export type Counted = keyof typeof COUNTERS;

/** Looks at the process's own group. That goes with the sandbox, so the answer must be asked for often. */
export function limitReached(pid: number, controller: Counted): () => boolean {
  const folder = foldersOf(pid, controller).at(-1);
  if (!folder || foldersOf('self', controller).includes(folder)) return () => false;
  return () => COUNTERS[controller].some(([file, pattern]) => pattern.test(readText(join(folder, file)) ?? ''));
}
