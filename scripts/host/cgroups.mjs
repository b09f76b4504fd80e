// The test host's cgroups. They nest under the caller's, so the caller's own limits still hold.
import { basename, dirname, join, relative } from 'node:path';
import { $, fs } from 'zx';

const CAPS = { 'pids.max': 4096, 'memory.limit_in_bytes': 8 * 2 ** 30, 'memory.max': 8 * 2 ** 30 };
const YIELDING = { 'cpu.shares': 256, 'cpu.weight': 25 };
const ROOT = '/sys/fs/cgroup';

const read = (...path) => fs.readFileSync(join(...path), 'utf8').trim();
const isOnlyV2 = (hierarchies) => hierarchies.length === 1 && hierarchies[0].controllers === '';

/** Each mounted hierarchy: its controllers ('' for v2), its mount point, and the caller's folder in it. */
export function ownHierarchies() {
  const mounts = read('/proc/self/mountinfo')
    .split('\n')
    .map((line) => line.split(' - ').map((half) => half.split(' ')))
    .map(([[, , , top, at], [type, , options]]) => ({ top, at, type, options: options.split(',') }))
    .filter(({ at }) => at.startsWith(ROOT));
  return read('/proc/self/cgroup')
    .split('\n')
    .flatMap((line) => {
      const [, controllers, path] = line.match(/^\d+:([^:]*):(.*)$/);
      const mount = mounts.findLast(({ type, options }) =>
        controllers === '' ? type === 'cgroup2' : type === 'cgroup' && options.includes(controllers.split(',')[0]),
      );
      return mount ? [{ controllers, at: mount.at, own: join(mount.at, relative(mount.top, path)) }] : [];
    });
}

/** In v2 only the true root may hold processes and also give controllers to its children. */
const isTrueRoot = (folder) => !fs.existsSync(join(folder, 'cgroup.type'));
const isShared = (folder) => read(folder, 'cgroup.procs').split('\n').some(isAnotherProcess);
const isAnotherProcess = (pid) => pid !== '' && Number(pid) !== process.pid;

/** Whether this process must first get a v2 cgroup to itself, which systemd can give it. */
export function needsOwnScope(hierarchies) {
  if (!isOnlyV2(hierarchies)) return false;
  const [{ own }] = hierarchies;
  return !isTrueRoot(own) && isShared(own) && fs.existsSync('/run/systemd/system');
}

/** Moves the processes of a v2 cgroup into a leaf, so that its children can have controllers. */
function handDownControllers(folder) {
  if (!isTrueRoot(folder)) {
    fs.ensureDirSync(join(folder, 'init'));
    for (const pid of read(folder, 'cgroup.procs').split('\n').filter(Boolean)) {
      fs.writeFileSync(join(folder, 'init/cgroup.procs'), pid);
    }
  }
  const wanted = read(folder, 'cgroup.controllers').split(' ');
  fs.writeFileSync(join(folder, 'cgroup.subtree_control'), wanted.map((name) => `+${name}`).join(' '));
}

export function createGroup({ controllers, at, own }, name, yielding) {
  if (controllers === '' && at === ROOT) {
    if (!isTrueRoot(own) && isShared(own)) {
      throw new Error(`other processes share the cgroup ${own}, so nothing can nest in it. Start from an empty one.`);
    }
    handDownControllers(own);
  }
  const group = join(own, name);
  fs.mkdirSync(group);
  // A v1 cpuset starts with no processor and no memory node.
  const inherited = controllers.split(',').includes('cpuset') ? ['cpuset.cpus', 'cpuset.mems'] : [];
  for (const file of inherited) fs.writeFileSync(join(group, file), read(own, file));
  for (const [file, value] of Object.entries({ ...CAPS, ...(yielding && YIELDING) })) {
    if (fs.existsSync(join(group, file))) fs.writeFileSync(join(group, file), String(value));
  }
}

/** Inside the cgroup namespace: mounts the hierarchies again, now rooted at the test host's groups. */
export async function mountHierarchies(hierarchies) {
  if (!isOnlyV2(hierarchies)) await $`mount -t tmpfs -o mode=755 tmpfs ${ROOT}`;
  for (const { controllers, at } of hierarchies) {
    fs.ensureDirSync(at);
    if (controllers === '') await $`mount -t cgroup2 cgroup2 ${at}`;
    else
      await $`mount -t cgroup -o ${controllers.startsWith('name=') ? `none,${controllers}` : controllers} cgroup ${at}`;
    // Controllers that share a hierarchy are also known by their single names.
    for (const name of controllers.includes(',') ? controllers.split(',') : []) {
      fs.symlinkSync(basename(at), join(dirname(at), name));
    }
  }
  if (isOnlyV2(hierarchies)) handDownControllers(ROOT);
}
