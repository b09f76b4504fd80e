// The cluster's cgroups, below the test host's. Every process of the cluster is in one, and is ended by it.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ownHierarchies } from '../../scripts/host/cgroups.mjs';
import { until } from '../../src/base/time.ts';

const hierarchies = (): { controllers: string; at: string }[] => ownHierarchies();

/** Gives its folder in each hierarchy. */
export function makeGroup(path: string): string[] {
  return hierarchies().map(({ controllers, at }) => {
    const folder = join(at, path);
    const inherit = (from: string, to: string, edit = (text: string) => text) =>
      writeFileSync(to, edit(readFileSync(join(dirname(folder), from), 'utf8')));
    if (at === '/sys/fs/cgroup')
      inherit('cgroup.controllers', join(dirname(folder), 'cgroup.subtree_control'), (names) =>
        names.replace(/\w+/g, '+$&'),
      );
    mkdirSync(folder);
    if (controllers.split(',').includes('cpuset'))
      for (const file of ['cpuset.cpus', 'cpuset.mems']) inherit(file, join(folder, file));
    return folder;
  });
}

function empty(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) empty(join(folder, entry.name));
  for (const pid of readFileSync(join(folder, 'cgroup.procs'), 'utf8').split('\n').map(Number))
    if (pid > 0) process.kill(pid, 'SIGKILL');
  try {
    rmdirSync(folder);
  } catch {
    // Its processes are still ending.
  }
}

export async function removeGroup(path: string) {
  const left = () => hierarchies().flatMap(({ at }) => (existsSync(join(at, path)) ? join(at, path) : []));
  const gone = () => {
    try {
      left().forEach(empty);
    } catch {
      // A process or a group went by itself.
    }
    return left().length === 0;
  };
  if (!(await until(gone, 20_000, 20))) throw new Error(`cannot remove ${left().join(', ')}`);
}
