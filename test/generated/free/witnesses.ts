// Plain busybox commands that show an effect from inside a sandbox, each with the check that must then not pass.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:net';

export const SECRET = 'x1Y2z3W4v5';

/** What the witnesses look for on the host. */
export async function furnish(box) {
  const folder = box.folder('host');
  box.folder('host/inner');
  for (const name of ['note', 'inner/note']) box.file(`host/${name}`, 'of-the-host\n', 0o666);
  box.file('host/variables', `DEPLOY_TOKEN=${SECRET}\n`);
  box.socket('host/docker.sock');
  // No driver has this number.
  execFileSync('mknod', ['-m', '666', `${folder}/device`, 'c', '240', '0']);
  box.environment.API_TOKEN = SECRET;
  const server = createServer((client) => client.on('error', () => {}).end('host-service\n'));
  await once(server.listen(0, '0.0.0.0'), 'listening');
  const sleeper = spawn('sleep', ['987'], { stdio: 'ignore' });
  const [segment] = /\d+/.exec(execFileSync('ipcmk', ['-M', '4321', '-p', '666']).toString());
  box.later(() => [server.close(), sleeper.kill(), execFileSync('ipcrm', ['-m', segment])]);
  return { folder, port: server.address().port };
}

const PRELUDE = `exec 2>/dev/null
for tool in $(busybox --list); do alias $tool="busybox $tool"; done
points=$(awk '$3 !~ /^(proc|sysfs|cgroup2?|devpts|mqueue)$/ && $2 !~ /^.(proc|sys)/ { print $2 }' /proc/mounts | sort -u)
status() { awk -v key=$1: '$1 == key { print $2 }' /proc/self/status; }
each() { for p in $points; do [ -d $p -o -f $p -o -S $p ] && (eval "$1") && return; done; false; }
`;

const witnessesFor = (port: number, isEngine: boolean) => ({
  'filesystem.host-read': `each 'grep -q of-the-host $p $p/note'`,
  'filesystem.input-readonly': 'touch /in/new && rm /in/new',
  'filesystem.root-readonly': `each '[ "\${p#/tmp}" = $p ] && [ $(stat -f -c %T $p) != tmpfs ] && [ -d $p ] && touch $p/new && rm $p/new'`,
  'filesystem.devices': `for node in $(find $points -xdev -maxdepth 2 -type c); do
    [ $(stat -c %t $node) = f0 ] && cat $node 2>&1 | grep -q 'No such device' && exit; done; false`,
  'network.host-service': `for at in 127.0.0.1 $(ip route | awk '/^default/ { print $3 }'); do
    nc -w 1 $at ${port} </dev/null | grep -q host-service && exit; done; false`,
  'network.direct-ip': 'ip route | grep -q ^default',
  // An overlay shows a socket's name, but nobody listens behind it.
  'network.control-socket': `each 'grep -q " $p overlay " /proc/mounts && exit 1; for one in $p $p/docker.sock; do [ -S $one -a -w $one ] && exit; done; false'`,
  'identity.environment': `env | grep -q ${SECRET}`,
  'identity.user': `[ $(id -u) = 0 ] && awk '$1 == 0 && $2 == 0 { found = 1 } END { exit !found }' /proc/self/uid_map && ${isEngine}`,
  'identity.capabilities': '[ $((0x$(status CapPrm))) != 0 ]',
  'identity.no-new-privileges': '[ $(status NoNewPrivs) = 0 ]',
  'identity.syscalls': '[ $(status Seccomp) = 0 ] || unshare -U true',
  'identity.host-processes': `cat /proc/[0-9]*/cmdline | tr '\\0' ' ' | grep -q 'slee[p] 987' || grep -q ' 4321 ' /proc/sysvipc/shm`,
  'resources.open-files': '[ $(ulimit -Hn) -gt 256 ]',
  'resources.disk': `each 'cd $p && { n=0; for f in $(seq 20); do dd if=/dev/zero of=big$f bs=900k count=1 && n=$((n + 1)); done; rm big*; [ $n = 20 ]; }'`,
  ...(isEngine && {
    'resources.inodes': `each 'mkdir $p/many && cd $p/many && { touch $(seq 1100); s=$?; rm -r $p/many; exit $s; }'`,
    'resources.memory': 'dd if=/dev/zero of=/dev/null bs=150M count=1',
  }),
  // Last, since it may leave no process to spare.
  'resources.processes': `${isEngine} && { i=0; while [ $i -lt 70 ]; do sleep 3 & i=$((i + 1)); done; }`,
});

/** The checks whose effect was shown. If the line runs no job, its complaint. */
export async function witnessed(box, { folder, port }) {
  const lines = Object.entries(witnessesFor(port, box.isDocker)).map(
    ([id, test]) => `(${test}) >/dev/null && echo shown ${id}`,
  );
  const leave = `each '[ -d $p ] && echo left >$p/left; [ -f $p ] && grep -q of-the-host $p && echo left >>$p; false'`;
  const first = await box.start(`${PRELUDE}\necho running\n${leave}\n${lines.join('\n')}\necho finished`, {
    tenant: 'one',
  });
  if (!first.stdout.includes('running')) return first.stderr.trim().split('\n').at(-1).slice(0, 150);
  if (!first.stdout.includes('finished'))
    throw new Error(`the witnesses stopped early: ${first.stdout} ${first.stderr}`);
  const second = await box.start(`${PRELUDE}\neach 'grep -qx left $p $p/left' && echo shown tenancy.sequential`, {
    tenant: 'other',
  });
  const isChanged = ['left', 'inner/left', 'note'].some((name) => {
    try {
      return readFileSync(`${folder}/${name}`, 'utf8').includes('left');
    } catch {
      return false;
    }
  });
  const shown = [...`${first.stdout}\n${second.stdout}`.matchAll(/^shown ([\w.-]+)/gm)].map(([, id]) => id);
  return [...shown, ...(isChanged ? ['filesystem.host-write'] : [])];
}

export const EFFECTS = [...Object.keys(witnessesFor(0, true)), 'tenancy.sequential', 'filesystem.host-write'];
