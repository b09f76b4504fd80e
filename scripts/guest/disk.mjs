// The guest's disk: this machine's own programs with their libraries, the built product, and what systemd is to start.
import { basename, dirname, join } from 'node:path';
import { $, fs, glob } from 'zx';
import { bundle } from '../build/bundle.mjs';
import { precompiledValidators, slimDockerode } from '../build/plugins.mjs';
import { findProgram, root } from '../lib/project.mjs';
import { SYSTEM_PATH } from '../lib/system-packages.mjs';
import { APPARMOR } from './apparmor-tools.mjs';

const PROGRAMS = `sh bwrap unshare setpriv prlimit mount setsid env cp chmod timeout od docker dockerd containerd
  containerd-shim-runc-v2 runc docker-init systemd-run systemctl dbus-daemon bash socat realpath`.split(/\s+/);
// With what `npm start` looks at, to see that nothing needs setting up.
const PRODUCT = `package.json package-lock.json node_modules/.package-lock.json scripts/start.mjs scripts/lib fixtures
  probes/bin suites dist`.split(/\s+/);
const HOME = '/opt/sandproof';

const unit = (service, needs = '') =>
  `[Unit]\nDefaultDependencies=no\nRequires=${needs}\nAfter=${needs}\n[Service]\nTimeoutStartSec=600\n${service}\n`;
const daemon = (line, needs) =>
  unit(`Type=notify\nDelegate=yes\nStandardOutput=append:/run/docker.log\nExecStart=/usr/bin/${line}`, needs);
const FILES = {
  'etc/passwd': 'root:x:0:0::/root:/bin/sh\nuser:x:1000:1000::/home/user:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n',
  'etc/group': 'root:x:0:\nuser:x:1000:\ndocker:x:999:user\nnogroup:x:65534:\n',
  'etc/os-release': 'ID=sandproof\n',
  'etc/hosts': '127.0.0.1 localhost\n',
  'etc/resolv.conf': '',
  'etc/machine-id': `${'5'.repeat(32)}\n`,
  'etc/systemd/system/trials.service': unit(
    `Environment=HOME=/root\nStandardOutput=tty\nTTYPath=/dev/console
ExecStart=/usr/bin/node ${HOME}/trials.js\nExecStopPost=/usr/bin/reboot -f`,
  ),
  // Docker's default on cgroup v2 is to ask systemd for its groups, which takes the system bus.
  'etc/systemd/system/dbus.socket':
    '[Unit]\nDefaultDependencies=no\n[Socket]\nListenStream=/run/dbus/system_bus_socket\n',
  'etc/systemd/system/dbus.service': unit(
    'ExecStart=/usr/bin/dbus-daemon --config-file=/etc/bus.conf --address=systemd: --nofork --systemd-activation',
    'dbus.socket',
  ),
  'etc/bus.conf': `<busconfig><type>system</type><listen>systemd:</listen><policy context="default">
<allow user="*"/><allow own="*"/><allow send_destination="*"/><allow receive_sender="*"/></policy></busconfig>\n`,
  // Not left to dockerd, which would give up on it sooner than an emulated machine starts it.
  'etc/systemd/system/containerd.service': daemon('containerd --config /etc/containerd.toml'),
  'etc/containerd.toml': 'version = 2\ndisabled_plugins = ["io.containerd.grpc.v1.cri"]\n',
  'etc/systemd/system/docker.service': daemon(
    'dockerd --containerd=/run/containerd/containerd.sock --bridge=none --iptables=false --ip-masq=false',
    'dbus.service containerd.service',
  ),
  // What a login starts for its user. From systemd 252, these are the controllers that it delegates.
  'etc/systemd/system/user@.service': unit(
    `Type=notify\nUser=%i\nSlice=user-%i.slice\nDelegate=pids memory cpu\nRuntimeDirectory=user/%i
Environment=XDG_RUNTIME_DIR=/run/user/%i\nExecStart=/usr/bin/systemd --user`,
  ),
  'etc/systemd/user/default.target': '[Unit]\nDescription=Nothing\n',
};

async function addProgram(tree, source, name) {
  const copy = (from, to) => fs.copySync(fs.realpathSync(from), join(tree, to));
  copy(source, `usr/bin/${name}`);
  const { stdout } = await $({ nothrow: true, quiet: true })`ldd ${source}`;
  for (const [library] of stdout.matchAll(/\/\S+(?= \(0x)/g)) copy(library, library);
}

async function addPrograms(tree) {
  for (const folder of ['bin', 'sbin', 'lib', 'lib64']) {
    fs.ensureDirSync(join(tree, 'usr', folder));
    fs.symlinkSync(`usr/${folder}`, join(tree, folder));
  }
  for (const name of [...PROGRAMS, 'busybox']) {
    const source = findProgram(name, SYSTEM_PATH);
    if (source) await addProgram(tree, source, name);
  }
  await addProgram(tree, process.execPath, 'node');
  for (const path of await glob('{,usr/}{,s}bin/{apparmor_parser,aa-exec}', { cwd: APPARMOR, absolute: true }))
    await addProgram(tree, path, basename(path));
  fs.symlinkSync('../bin/apparmor_parser', join(tree, 'usr/sbin/apparmor_parser'));
  for (const folder of ['etc/apparmor.d', 'etc/apparmor', 'usr/share/apparmor-features'])
    fs.copySync(join(APPARMOR, folder), join(tree, folder));
  await addProgram(tree, '/lib/systemd/systemd', 'systemd');
  // From systemd 255, this starts every service.
  const executor = '/usr/lib/systemd/systemd-executor';
  if (fs.existsSync(executor)) fs.copySync(executor, join(tree, executor));
  for (const applet of await $`busybox --list`.lines()) {
    if (!fs.existsSync(join(tree, 'usr/bin', applet))) fs.symlinkSync('busybox', join(tree, 'usr/bin', applet));
  }
}

async function addProduct(tree, request) {
  for (const path of PRODUCT) fs.copySync(join(root, path), join(tree, HOME, path));
  const later = new Date(Date.now() + 24 * 3600_000);
  fs.utimesSync(join(tree, HOME, 'dist/cli.js'), later, later);
  fs.writeJsonSync(join(tree, HOME, 'request.json'), request);
  const plugins = [precompiledValidators, slimDockerode];
  const [{ code }] = await bundle('scripts/guest/trials/main.mjs', { plugins, format: 'esm', codeSplitting: false });
  fs.writeFileSync(join(tree, HOME, 'trials.js'), code);
  // The guest has no registry, so the image is made here.
  await $`docker save --output ${join(tree, HOME, 'image.tar')} ${request.image}`;
}

export async function makeDisk(file, request) {
  const tree = join(dirname(file), 'tree');
  for (const folder of ['proc', 'sys', 'dev', 'run', 'root', 'home/user', 'tmp', 'var/tmp'])
    fs.ensureDirSync(join(tree, folder));
  for (const folder of ['tmp', 'var/tmp']) fs.chmodSync(join(tree, folder), 0o1777);
  fs.symlinkSync('../run', join(tree, 'var/run'));
  for (const [path, text] of Object.entries(FILES)) fs.outputFileSync(join(tree, path), text);
  await addPrograms(tree);
  await addProduct(tree, request);
  await $`chmod -R a+rX ${tree}`;
  await $({ quiet: true })`mke2fs -q -t ext4 -O ^has_journal -d ${tree} ${file} 4G`;
  fs.removeSync(tree);
}
