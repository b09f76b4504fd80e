// AppArmor's programs for the guest. They are unpacked and never installed, since that would load profiles on this machine.
import { join } from 'node:path';
import { $, fs } from 'zx';
import { root, say } from '../lib/project.mjs';

export const APPARMOR = join(root, '.cache/apparmor');

/** Call it outside the test host, which has no network. */
export async function provideAppArmor() {
  if (fs.existsSync(APPARMOR)) return;
  say(`Downloading the package apparmor into ${APPARMOR}`);
  const folder = `${APPARMOR}-${process.pid}`;
  try {
    fs.ensureDirSync(folder);
    await $({ cwd: folder, quiet: true })`apt-get download apparmor && dpkg-deb --extract *.deb package`;
    fs.moveSync(join(folder, 'package'), APPARMOR);
  } finally {
    fs.removeSync(folder);
  }
}
