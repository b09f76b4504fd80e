// The test images, made from this machine's busybox because the test host can reach no registry.
import { join } from 'node:path';
import { $, fs } from 'zx';
import { findProgram } from '../lib/project.mjs';
import { SYSTEM_PATH } from '../lib/system-packages.mjs';
import { facts } from './common.mjs';

async function furnishBusybox(folder) {
  const busybox = findProgram('busybox', SYSTEM_PATH);
  fs.copySync(fs.realpathSync(busybox), join(folder, 'bin/busybox'));
  for (const applet of await $`${busybox} --list`.lines()) {
    if (applet !== 'busybox') fs.symlinkSync('busybox', join(folder, 'bin', applet));
  }
  fs.outputFileSync(join(folder, 'etc/passwd'), 'root:x:0:0::/:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n');
  fs.outputFileSync(join(folder, 'etc/group'), 'root:x:0:\nnogroup:x:65534:\n');
  fs.mkdirSync(join(folder, 'tmp'));
  fs.chmodSync(join(folder, 'tmp'), 0o1777);
}

export async function importImages(disk) {
  const [busybox, empty] = [join(disk, 'images/busybox'), join(disk, 'images/empty')];
  fs.ensureDirSync(empty);
  await furnishBusybox(busybox);
  await Promise.all([
    $`tar -C ${busybox} -c . | docker import --change 'CMD ["/bin/sh"]' - ${facts.busyboxImage}`,
    $`tar -C ${empty} -c . | docker import - ${facts.emptyImage}`,
  ]);
}
