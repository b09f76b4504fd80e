// npm run test:guest: sandproof on a QEMU guest like a user's machine, with systemd, cgroup v2 and AppArmor.
import { setUp } from './lib/bootstrap.mjs';
import { findProgram, stop } from './lib/project.mjs';
import { FOR_TESTS, SYSTEM_PATH } from './lib/system-packages.mjs';

const has = (program) => () => findProgram(program, SYSTEM_PATH) !== undefined;
const FOR_GUEST = { systemd: has('systemd-run'), dbus: has('dbus-daemon'), e2fsprogs: has('mke2fs') };
setUp({ packages: { ...FOR_TESTS, ...FOR_GUEST }, build: 'if-stale' });

const { provideKernel } = await import('./guest/kernel.mjs');
if (!(await provideKernel())) stop('The guest cannot boot without a kernel.');

const { provideAppArmor } = await import('./guest/apparmor-tools.mjs');
await provideAppArmor();

const { runInTestHost } = await import('./host/outside.mjs');
process.exitCode = await runInTestHost(['node', 'scripts/guest/boot.mjs', ...process.argv.slice(2)]);
