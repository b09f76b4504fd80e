// An engine on "another host": a second daemon with its own /tmp, /run and processes, reached over TCP.
import { chmodSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { execa } from 'execa';
import { beforeAll } from 'vitest';
import { until } from '../../src/base/time.ts';
import { assertInTestHost, BUSYBOX_IMAGE, EMPTY_IMAGE } from '../host/index.ts';
import { loadImage } from './podman.ts';

export const FAR = 'tcp://127.0.0.1:23750';
/** Before a command that must not see that host's processes. */
export const BLIND = ['unshare', '--pid', '--fork', '--mount-proc'];
const ITS_TMP = '/tmp/far';

// The daemons get a view in which they can change neither the kernel's settings nor /opt.
const START = `set -e
for part in kernel vm fs; do mount --bind -o ro /proc/sys/$part /proc/sys/$part; done
mount --bind ${ITS_TMP} /tmp; mount -t tmpfs tmpfs /run; mount -t tmpfs tmpfs /etc/docker
containerd --config /tmp/containerd.toml &
until [ -S /run/containerd/containerd.sock ]; do sleep 0.02; done
dockerd --host ${FAR} --tls=false --data-root /tmp/docker --containerd /run/containerd/containerd.sock \
  --exec-opt native.cgroupdriver=cgroupfs --bridge far0 --iptables=false --ip-forward=false --ip-masq=false`;

export const far = async (...args: string[]) => (await execa('docker', ['--host', FAR, ...args])).stdout;

export const farInventory = async () => ({
  containers: await far('ps', '--all', '--quiet'),
  volumes: await far('volume', 'ls', '--quiet'),
  networks: await far('network', 'ls', '--quiet'),
  folders: readdirSync(ITS_TMP),
});

/** With a `profile`, that is its seccomp profile for every container. */
export function useFarEngine(profile?: string) {
  beforeAll(async () => {
    assertInTestHost();
    mkdirSync(ITS_TMP);
    chmodSync(ITS_TMP, 0o1777);
    const disabled = '["io.containerd.grpc.v1.cri", "io.containerd.internal.v1.opt"]';
    writeFileSync(
      `${ITS_TMP}/containerd.toml`,
      `version = 2\nroot = "/tmp/containerd"\ndisabled_plugins = ${disabled}\n`,
    );
    if (profile) writeFileSync(`${ITS_TMP}/own.json`, profile);
    const script = profile ? `${START} --seccomp-profile /tmp/own.json` : START;
    await execa('sh', ['-c', 'ip link add far0 type bridge && ip address add 198.18.1.1/24 dev far0']);
    const daemon = execa('unshare', [...BLIND.slice(1), '--kill-child', 'sh', '-c', script], { reject: false });
    const stop = async () => {
      daemon.kill('SIGKILL');
      await daemon;
      await execa('ip', ['link', 'delete', 'far0']);
      rmSync(ITS_TMP, { recursive: true, force: true, maxRetries: 5 });
    };
    if (!(await until(() => far('version').catch(() => null), 60_000, 50))) {
      await stop();
      throw new Error(`the second daemon did not start: ${(await daemon).stderr.slice(-2000)}`);
    }
    await Promise.all([BUSYBOX_IMAGE, EMPTY_IMAGE].map((image) => loadImage(['docker', '--host', FAR], image)));
    return stop;
  });
}
