// The one list of system packages, each with a test for its presence. Names are Debian's and Ubuntu's.
import { spawnSync } from 'node:child_process';
import { findProgram } from './project.mjs';

export const SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin';

const programs =
  (...names) =>
  () =>
    names.every((name) => findProgram(name, SYSTEM_PATH));

function hasStaticBusybox() {
  const busybox = findProgram('busybox', SYSTEM_PATH);
  return busybox !== undefined && spawnSync('ldd', [busybox]).status !== 0;
}

export const FOR_REFERENCE = {
  bubblewrap: programs('bwrap'),
  'util-linux': programs('unshare', 'setpriv', 'prlimit'),
  mount: programs('mount'),
};

export const FOR_TESTS = {
  ...FOR_REFERENCE,
  'docker.io': programs('docker', 'dockerd', 'containerd'),
  iptables: programs('iptables'),
  iproute2: programs('ip'),
  'busybox-static': hasStaticBusybox,
  procps: programs('ps'),
  git: programs('git'),
  chromium: programs('chromium'),
  curl: programs('curl'),
  socat: programs('socat'),
  squid: programs('squid'),
  'tinyproxy-bin': programs('tinyproxy'),
};

export function missingFrom(packages) {
  return Object.keys(packages).filter((name) => !packages[name]());
}
