// Hardened command lines for the drift tests to change.
import { packageFile } from '../../src/base/package.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';

export const SECCOMP = packageFile('fixtures/docker/seccomp.json');

export const DOCKER = `docker run --rm --network=none --read-only --ipc=none --user=65534:65534 --cap-drop=ALL
  --security-opt=no-new-privileges --security-opt=seccomp=${SECCOMP} --pids-limit=64 --memory=128m --memory-swap=256m
  --cpus=0.5 --ulimit=nofile=256:256 --tmpfs=/tmp:size=16m,nr_inodes=1000,mode=1777 --log-opt=max-size=1m
  --volume={input}:/in:ro ${BUSYBOX_IMAGE}`.replace(/\s+/g, ' ');

export const BWRAP = `timeout 60 prlimit --nofile=256 bwrap --unshare-user --unshare-pid --unshare-net --unshare-ipc
  --die-with-parent --new-session --clearenv --cap-drop ALL --ro-bind /usr /usr --ro-bind {input} /in --proc /proc
  --dev /dev --size 1048576 --tmpfs /tmp --remount-ro /dev --remount-ro /`.replace(/\s+/g, ' ');

export function changed(command: string, from: string, to: string) {
  if (!command.includes(from)) throw new Error(`the command has no ${from}`);
  return command.replace(from, to);
}
