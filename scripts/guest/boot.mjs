// Boots the guest from inside the test host, shows its console, and exits as its trials did.
import { spawn } from 'node:child_process';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { $, fs, tempdir } from 'zx';
import { exitCodeOf, facts } from '../host/common.mjs';
import { readOptions } from '../lib/options.mjs';
import { findProgram, say, stop } from '../lib/project.mjs';
import { makeDisk } from './disk.mjs';
import { KERNEL, moduleFiles } from './kernel.mjs';

const PARTS = ['recipes', 'bubblewrap', 'docker', 'first-run', 'placements', 'apparmor'];
const LONGEST_MS = 2 * 3600_000;
const USAGE = `npm run test:guest -- [--part ${PARTS.join('|')}]... [--only CHECK,...] [--deadline SECONDS]`;

const options = readOptions(USAGE, {
  part: { type: 'string', multiple: true, default: PARTS },
  only: { type: 'string', default: 'resources' },
  deadline: { type: 'string', default: '20' },
});
if (!fs.existsSync(facts.folder)) stop('This runs inside the test host. Use "npm run test:guest".');
if (!options.part.every((part) => PARTS.includes(part)) || !(Number(options.deadline) > 0)) stop(`usage: ${USAGE}`, 2);

/** It only finds the disk: the drivers for that are modules. */
async function makeInitramfs(file) {
  const tree = `${file}.tree`;
  const modules = moduleFiles('virtio_mmio', 'virtio_blk', 'overlay');
  for (const source of [findProgram('busybox'), ...modules])
    fs.copySync(fs.realpathSync(source), join(tree, basename(source)));
  const init = `#!/busybox sh
/busybox mkdir -p /dev /disk && /busybox mount -t devtmpfs dev /dev
${modules.map((module) => `/busybox insmod /${basename(module)}`).join('\n')}
/busybox mount -t ext4 /dev/vda /disk && exec /busybox switch_root /disk /usr/bin/systemd --unit=trials.service\n`;
  fs.writeFileSync(join(tree, 'init'), init, { mode: 0o755 });
  await $({ cwd: tree })`find . | cpio --quiet --create --format=newc >${file}`;
}

const folder = tempdir();
const [disk, initramfs] = [join(folder, 'disk'), join(folder, 'initramfs')];
const { part: parts, only, deadline } = options;
await makeDisk(disk, { parts, only: only.split(','), deadline: Number(deadline), image: facts.busyboxImage });
await makeInitramfs(initramfs);

// A processor that is stuck for twice the watchdog's threshold ends the guest, and the kernel prints where it was.
const KERNEL_WORDS =
  `console=ttyS0 quiet loglevel=1 panic=-1 reboot=t mitigations=off tsc_early_khz=2000000 tsc=reliable
  softlockup_panic=1 watchdog_thresh=30
  cgroup_no_v1=all security=apparmor systemd.show_status=0 systemd.log_level=warning`.split(/\s+/);
const qemu = spawn(
  'qemu-system-x86_64',
  [
    ...'-M microvm,rtc=on -accel tcg,tb-size=1024 -cpu qemu64 -smp 2 -m 3G -nodefaults -display none -no-reboot'.split(
      ' ',
    ),
    ...['-serial', 'stdio', '-kernel', KERNEL, '-initrd', initramfs, '-append', KERNEL_WORDS.join(' ')],
    ...['-drive', `id=disk,file=${disk},format=raw,if=none,cache=unsafe`, '-device', 'virtio-blk-device,drive=disk'],
  ],
  { stdio: ['ignore', 'pipe', 'inherit'], timeout: LONGEST_MS, killSignal: 'SIGKILL' },
);
const ended = exitCodeOf(qemu);
let held = false;
for await (const line of createInterface({ input: qemu.stdout })) {
  console.log(line);
  held ||= /^All [1-9]\d* trials held/.test(line);
  if (line.includes('soft lockup'))
    say("The guest's kernel has locked up, so the trials cannot finish. Run this again.");
}
process.exitCode = (await ended) === 0 && held ? 0 : 1;
