#!/usr/bin/env node
// run-job.mjs INPUT WORKSPACE PROXY_SOCKET COMMAND...
// Runs one job in a container. The workspace stays mounted for the exporter, until clean-up.sh removes it.
import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const TIME_MS = 10_000;
const OUTPUT_BYTES = 2 ** 20;
const WORKSPACE = 'size=32m,nr_inodes=4000,uid=65534,gid=65534,mode=700,nosuid,nodev';

const here = fileURLToPath(new URL('.', import.meta.url));
const [input, workspace, proxy] = process.argv.slice(2, 5).map((path) => resolve(path));
const name = `job-${randomUUID()}`;
const settings = readFileSync(`${here}container.args`, 'utf8').match(/^[^#\s].*/gm) ?? [];
const mounts = [`${input}:/in:ro`, `${workspace}:/out`, `${proxy}:/run/proxy.sock`].map((one) => `--volume=${one}`);

execFileSync('mount', ['-t', 'tmpfs', '-o', WORKSPACE, 'workspace', workspace]);

// Killing `docker run` leaves its container running. The watchdog removes it once its input closes, which also happens
// if this process is killed. It goes on while the client lives, since the container may not exist yet.
const REMOVE = `read -r client; cat
  while kill -0 "$client" && [ $((tries += 1)) -le 100 ]; do docker rm -f "$0"; sleep 0.05; done; docker rm -f "$0"`;
const watchdog = spawn('sh', ['-c', REMOVE, name], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
const client = spawn('docker', ['run', '--rm', '--name', name, ...mounts, ...settings, ...process.argv.slice(5)], {
  cwd: here,
  stdio: ['ignore', 'pipe', 'pipe'],
});
watchdog.stdin.write(`${client.pid}\n`);

function stop(why, exitCode) {
  if (watchdog.stdin.writableEnded) return;
  watchdog.stdin.end();
  process.exitCode = exitCode;
  console.error(`run-job: ${why}`);
}

let room = OUTPUT_BYTES - 100;
const passOn = (to) => (data) => {
  if (room > 0) to.write(data.subarray(0, room));
  room -= data.length;
  if (room < 0) stop('the output limit was reached', 125);
};
client.stdout.on('data', passOn(process.stdout));
client.stderr.on('data', passOn(process.stderr));

setTimeout(stop, TIME_MS, 'the time limit was reached', 124).unref();
for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => stop('cancelled', 143));

const [exitCode] = await once(client, 'close');
process.exitCode ??= exitCode ?? 125;
watchdog.stdin.end();
