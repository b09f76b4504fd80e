// Starts the guest's services, and shows that it is the machine that it is meant to be.
import { chownSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { execa } from 'execa';
import { packageFile } from '../../../src/base/package.ts';
import { cgroupLimitsOf } from '../../../src/host/cgroups.ts';
import { request } from './common.mjs';

const { image } = request;

/** A check can pass without the host's reading of a cgroup, so that is tried by itself. */
async function limitsAsRead() {
  const flags =
    '--network=none --pids-limit=64 --memory=128m --memory-swap=192m --cpus=0.5 --device-write-bps=/dev/vda:4mb';
  const { stdout: id } = await execa('docker', ['run', '--detach', ...flags.split(' '), image, 'sleep', '600']);
  const { stdout: pid } = await execa('docker', ['inspect', '--format', '{{.State.Pid}}', id]);
  const read = cgroupLimitsOf(Number(pid));
  await execa('docker', ['rm', '--force', id]);
  const set = { processes: 64, memory: 128 << 20, swap: 64 << 20, cpu: 0.5, io: 4 << 20 };
  const same = Object.entries(set).every(([name, amount]) => read[name] === amount);
  return [same, `a container's limits, as the host reads them: ${JSON.stringify(read)}`];
}

export async function* machine() {
  const groups = readFileSync('/proc/self/cgroup', 'utf8').trim();
  yield [/^0::\S+$/.test(groups), `Linux ${release()} has only cgroup v2: ${groups}`];
  chownSync('/home/user', 1000, 1000);
  // A user's manager may not move a process out of a session itself, and asks the system's over the bus.
  await execa('systemctl', ['start', 'dbus.service']);
  await execa('systemctl', ['start', 'user@1000.service']);
  await execa('systemctl', ['start', 'docker']).catch(() => console.log(readFileSync('/run/docker.log', 'utf8')));
  await execa('docker', ['load', '--input', packageFile('image.tar')]);
  const { stdout } = await execa('docker', [
    'info',
    '--format={{.ServerVersion}} {{.CgroupDriver}} {{.SecurityOptions}}',
  ]);
  yield [/ systemd .*apparmor/.test(stdout), `Docker's version, cgroup driver and options: ${stdout}`];
  yield await limitsAsRead();
}
