// The kernel that test guests boot: Debian's cloud kernel, unpacked into the checkout's cache and never installed.
import { basename, join } from 'node:path';
import { $, fs, glob } from 'zx';
import { root, say } from '../lib/project.mjs';

const PACKAGE = 'linux-image-cloud-amd64';
// The test host sees the checkout, and not the user's own cache.
const CACHE = join(root, '.cache/kernel');

export const KERNEL = join(CACHE, 'vmlinuz');

async function download(folder, options) {
  const run = $({ cwd: folder, quiet: true, env: { ...process.env, LC_ALL: 'C' } });
  const { stdout } = await run`apt-cache ${options} depends ${PACKAGE}`;
  const name = /Depends: (linux-image-\S+)/.exec(stdout)?.[1];
  if (!name) throw new Error(`apt knows no package ${PACKAGE}`);
  await run`apt-get ${options} download ${name}`;
}

async function fetchInto(folder) {
  // A new machine's package lists may be missing or stale. Lists of our own need no root.
  await download(folder, []).catch(async () => {
    fs.ensureDirSync(join(folder, 'lists/partial'));
    const own = ['-o', `Dir::State::Lists=${join(folder, 'lists')}`, '-o', `Dir::Cache=${join(folder, 'lists')}`];
    await $({ quiet: true, nothrow: true })`apt-get ${own} update`;
    await download(folder, own);
  });
  const only = async (pattern) => (await glob(pattern, { cwd: folder, absolute: true, onlyFiles: false }))[0];
  await $({ quiet: true })`dpkg-deb --extract ${await only('*.deb')} ${join(folder, 'package')}`;
  fs.moveSync(await only('package/boot/vmlinuz-*'), join(folder, 'kernel/vmlinuz'));
  fs.moveSync(await only('package/{,usr/}lib/modules/*/kernel'), join(folder, 'kernel/modules'));
  await $({ quiet: true })`find ${join(folder, 'kernel')} -name '*.ko.xz' -exec xz --decompress {} +`;
  await $`chmod -R a+rX ${join(folder, 'kernel')}`;
  fs.moveSync(join(folder, 'kernel'), CACHE, { overwrite: true });
}

/** Call it outside the test host, which has no network. Says whether the kernel is there. */
export async function provideKernel() {
  if (fs.existsSync(KERNEL)) return true;
  say(`Downloading the kernel behind ${PACKAGE} into ${CACHE}`);
  const folder = `${CACHE}-${process.pid}`;
  try {
    fs.ensureDirSync(folder);
    await fetchInto(folder);
    return true;
  } catch (error) {
    say(`There is no kernel for the guests: ${(error.stderr || error.message).trim()}`);
    say(`Put one at ${KERNEL}, with its modules in the folder "modules" beside it.`);
    return false;
  } finally {
    fs.removeSync(folder);
  }
}

/** The files of these modules and of those that they depend on, in the order of loading. */
export function moduleFiles(...names) {
  const files = glob.sync('**/*.ko', { cwd: join(CACHE, 'modules'), absolute: true });
  const withDependencies = (name) => {
    const file = files.find((one) => basename(one, '.ko').replaceAll('-', '_') === name.replaceAll('-', '_'));
    // It is built in.
    if (!file) return [];
    const needed = /\0depends=([\w,-]*)\0/.exec(fs.readFileSync(file, 'latin1'))?.[1] ?? '';
    return [...needed.split(',').filter(Boolean).flatMap(withDependencies), file];
  };
  return [...new Set(names.flatMap(withDependencies))];
}
