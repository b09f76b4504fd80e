// What the test host sees in place of the machine's shared folders.
import { dirname, join } from 'node:path';
import { $, fs } from 'zx';
import { root } from '../lib/project.mjs';
import { facts } from './common.mjs';

const PODMAN_STORE = '/var/lib/containers';

const isOpenToAll = (path) => (fs.statSync(path).mode & 0o001) !== 0;
const cover = (path, mode) => $`mount -t tmpfs -o mode=${mode} tmpfs ${path}`;
const ancestors = (path) => (dirname(path) === '/' ? [] : [...ancestors(dirname(path)), dirname(path)]);

/** A handle on a path that still works when a folder above it has been covered. */
export const hold = (path) => ({ path, handle: `/proc/${process.pid}/fd/${fs.openSync(path)}` });

/** The checkout and Node. One that is itself closed to others is held entry by entry. */
function holdEssentials() {
  const prefix = dirname(dirname(process.execPath));
  const npm = [join(prefix, 'lib/node_modules')].filter(fs.existsSync);
  return [root, dirname(process.execPath), ...npm]
    .flatMap((path) => (isOpenToAll(path) ? [path] : fs.readdirSync(path).map((name) => join(path, name))))
    .filter(fs.existsSync)
    .map(hold);
}

/** Makes a held path reachable for every uid, by covering whichever folder above it is closed. */
async function expose({ path, handle }) {
  const closed = ancestors(path).find((folder) => fs.existsSync(folder) && !isOpenToAll(folder));
  if (closed) await cover(closed, '755');
  if (!fs.existsSync(path)) await bindHeld({ path, handle });
}

export async function bindHeld({ path, handle }) {
  if (fs.statSync(handle).isDirectory()) fs.ensureDirSync(path);
  else fs.ensureFileSync(path);
  await $`mount --no-canonicalize --rbind ${handle} ${path}`;
}

export async function mountPrivateFolders(disk) {
  const essentials = holdEssentials();
  await $`umount --lazy /sys && mount -t sysfs sysfs /sys`;
  await cover('/run', '755');
  await cover('/dev/shm', '1777');
  // Even `podman ps` makes its store there.
  fs.ensureDirSync(PODMAN_STORE);
  await cover(PODMAN_STORE, '700');

  const [tmp, upper, work] = [join(disk, 'tmp'), join(facts.folder, 'etc/upper'), join(facts.folder, 'etc/work')];
  for (const folder of [tmp, upper, work]) fs.ensureDirSync(folder);
  fs.chmodSync(tmp, 0o1777);
  await $`mount --bind ${tmp} /tmp && mount -o remount,bind,exec /tmp`;
  // Accounts, name service and whatever dockerd keeps in /etc change only here.
  await $`mount -t overlay -o ${`lowerdir=/etc,upperdir=${upper},workdir=${work}`} overlay /etc`;
  // Two test hosts at once must not see each other's files. The disk stays where it is.
  const [ownDisk, lasting] = [hold(disk), join(disk, 'var-tmp')];
  fs.ensureDirSync(lasting);
  fs.chmodSync(lasting, 0o1777);
  await $`mount --bind ${lasting} /var/tmp`;
  await bindHeld(ownDisk);
  for (const essential of essentials) await expose(essential);
}

/** An unprivileged user, and a docker group to let it in by. */
export async function addAccounts() {
  const { name, id, home } = facts.user;
  fs.appendFileSync('/etc/passwd', `${name}:x:${id}:${id}::${home}:/bin/sh\n`);
  fs.appendFileSync('/etc/group', `${name}:x:${id}:\n`);
  if (!/^docker:/m.test(fs.readFileSync('/etc/group', 'utf8')))
    fs.appendFileSync('/etc/group', `docker:x:${id + 1}:\n`);
  fs.ensureDirSync(home);
  fs.chownSync(home, id, id);
}
