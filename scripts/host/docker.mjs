// The test host's own Docker engine, on the default socket of its private /run.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { $, fs, sleep } from 'zx';
import { facts } from './common.mjs';

const CONTAINERD_SOCKET = '/run/containerd/containerd.sock';
const START_TIMEOUT_MS = 60_000;
// dockerd raises machine-wide limits that it finds too low, so it gets a view in which it cannot.
const PROTECT_KERNEL = `mount --make-private /proc &&
  for part in kernel vm fs; do mount --bind -o ro /proc/sys/$part /proc/sys/$part || exit; done && exec "$@"`;

async function startDaemon(name, command, isReady) {
  const [program, ...args] = command;
  const log = join(facts.folder, `${name}.log`);
  const output = fs.openSync(log, 'a');
  const daemon = spawn(program, args, { cwd: '/', env: $.env, detached: true, stdio: ['ignore', output, output] });
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (!(await isReady())) {
    if (daemon.exitCode !== null || daemon.signalCode !== null || Date.now() > deadline) {
      throw new Error(`${name} did not start:\n${fs.readFileSync(log, 'utf8').slice(-3000)}`);
    }
    await sleep(25);
  }
}

export async function startDocker(disk) {
  // Started here and not by dockerd, whose containerd would create /opt/containerd on the machine.
  const containerdConfig = join(facts.folder, 'containerd.toml');
  const disabled = ['io.containerd.grpc.v1.cri', 'io.containerd.internal.v1.opt'];
  fs.writeFileSync(
    containerdConfig,
    `version = 2\nroot = ${JSON.stringify(join(disk, 'containerd'))}\ndisabled_plugins = ${JSON.stringify(disabled)}\n`,
  );
  await startDaemon('containerd', ['containerd', '--config', containerdConfig], () => fs.pathExists(CONTAINERD_SOCKET));

  const dockerConfig = join(facts.folder, 'daemon.json');
  fs.writeJsonSync(dockerConfig, {
    'data-root': join(disk, 'docker'),
    containerd: CONTAINERD_SOCKET,
    group: 'docker',
    'exec-opts': ['native.cgroupdriver=cgroupfs'],
    // Its own network stack does not start on every kernel.
    runtimes: {
      runsc: { path: 'runsc', runtimeArgs: ['--network=none'] },
      'runsc-host-network': { path: 'runsc', runtimeArgs: ['--network=host'] },
    },
  });
  const protect = ['unshare', '--mount', '--propagation', 'unchanged', 'sh', '-c', PROTECT_KERNEL, 'sh'];
  const answers = async () => (await $({ nothrow: true, timeout: START_TIMEOUT_MS })`docker version`).ok;
  await startDaemon('dockerd', [...protect, 'dockerd', '--config-file', dockerConfig], answers);
}
