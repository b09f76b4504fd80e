// Podman with a store of its own, for the tests of one file.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { beforeAll } from 'vitest';
import { assertInTestHost, BUSYBOX_IMAGE } from '../host/index.ts';

const SETTINGS = '/etc/containers/containers.conf';
export const PODMAN = ['podman', '--root=/tmp/podman', '--runroot=/run/podman'];

export const podman = (...args: string[]) => execa('podman', [...PODMAN.slice(1), ...args]);

export async function loadImage([program = '', ...words]: string[], image = BUSYBOX_IMAGE) {
  const { stdout } = await execa('docker', ['save', image], { encoding: 'buffer', stripFinalNewline: false });
  await execa(program, [...words, 'load'], { input: stdout, cwd: '/' });
}

export function usePodman() {
  beforeAll(async () => {
    assertInTestHost();
    // Whatever its store, Podman keeps a cache in /var/lib.
    for (const part of ['upper', 'work']) mkdirSync(`/run/podman-lib/${part}`, { recursive: true });
    const layers = 'lowerdir=/var/lib,upperdir=/run/podman-lib/upper,workdir=/run/podman-lib/work';
    await execa('mount', ['-t', 'overlay', '-o', layers, 'overlay', '/var/lib']);
    // There is no systemd here, and Podman's own default for processes may be above the machine's.
    const settings = '[engine]\ncgroup_manager="cgroupfs"\nevents_logger="file"\n';
    writeFileSync(SETTINGS, `${settings}[containers]\ndefault_ulimits=["nproc=4096:4096","nofile=1024:1024"]\n`);
    await loadImage(PODMAN);
    return async () => {
      await podman('rm', '--all', '--force', '--time=0');
      rmSync(SETTINGS);
      await execa('umount', ['--lazy', '/var/lib']);
    };
  });
}
