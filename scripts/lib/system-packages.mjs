// The one list of system packages, each with a test for its presence. Names are Debian's and Ubuntu's.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { findProgram } from './project.mjs';

export const SYSTEM_PATH = '/usr/sbin:/usr/bin:/sbin:/bin';
const WHEELS = '/usr/share/python-wheels';

const programs =
  (...names) =>
  () =>
    names.every((name) => findProgram(name, SYSTEM_PATH));

function hasStaticBusybox() {
  const busybox = findProgram('busybox', SYSTEM_PATH);
  return busybox !== undefined && spawnSync('ldd', [busybox]).status !== 0;
}

/** A snap cannot start in the test host, which has a /run of its own. */
export const findBrowser = (find = findProgram) =>
  ['chromium', 'google-chrome'].map((name) => find(name)).find((path) => path && !path.startsWith('/snap/'));

/** Ubuntu's Chromium is a snap, so there the tests use a browser that is already installed, or are skipped. */
export const browserPackages = (osRelease) =>
  /^ID(_LIKE)?=.*ubuntu/m.test(osRelease) ? {} : { chromium: programs('chromium') };

export const FOR_REFERENCE = {
  bubblewrap: programs('bwrap'),
  'util-linux': programs('unshare', 'setpriv', 'prlimit'),
  mount: programs('mount'),
};

export const FOR_TESTS = {
  ...FOR_REFERENCE,
  'docker.io': programs('docker', 'dockerd', 'containerd'),
  iptables: programs('iptables'),
  nftables: programs('nft'),
  iproute2: programs('ip'),
  'busybox-static': hasStaticBusybox,
  procps: programs('ps'),
  git: programs('git'),
  python3: programs('python3'),
  'python3-docker': () => spawnSync('/usr/bin/python3', ['-c', 'import docker']).status === 0,
  'python3-pip-whl': () => existsSync(WHEELS) && readdirSync(WHEELS).some((name) => name.startsWith('pip-')),
  ...browserPackages(existsSync('/etc/os-release') ? readFileSync('/etc/os-release', 'utf8') : ''),
  curl: programs('curl'),
  socat: programs('socat'),
  'squid-openssl': () => String(spawnSync('/usr/sbin/squid', ['-v']).stdout).includes('--with-openssl'),
  openssl: programs('openssl'),
  'tinyproxy-bin': programs('tinyproxy'),
  podman: programs('podman'),
  crun: programs('crun'),
  runsc: programs('runsc'),
  firejail: programs('firejail'),
  ripgrep: programs('rg'),
  'containernetworking-plugins': () => existsSync('/usr/lib/cni/bridge'),
  'qemu-system-x86': programs('qemu-system-x86_64'),
  gcc: programs('gcc'),
  'libc6-dev': () => existsSync('/usr/include/stdio.h'),
  systemd: () => existsSync('/lib/systemd/systemd'),
  prometheus: programs('prometheus', 'promtool'),
  'prometheus-node-exporter': programs('prometheus-node-exporter'),
  cpio: programs('cpio'),
  'xz-utils': programs('xz'),
};

export function missingFrom(packages) {
  return Object.keys(packages).filter((name) => !packages[name]());
}
