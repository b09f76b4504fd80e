import { execa } from 'execa';
import type { Kind } from '../kind.ts';

const [ONE, OTHER] = ['1', '2'].map((end) => ({ tenant: `a-tenant-with-a-rather-long-name-${end}` }));

const passesOn =
  (box, path: string, seenAs = path) =>
  async () =>
    (await box.can(`echo left >${path}`, ONE)) && box.can(`grep left ${seenAs}`, OTHER);

/** A folder for each tenant, named by `key`. */
function homes(box, key: string) {
  const folder = box.folder('homes', 0o711);
  box.before.push(`home=${folder}/${key}`, 'mkdir -p -m 777 $home');
  box.mount('{home}', '/home/me');
  box.declare('mounts', folder);
  return folder;
}

export const TENANCY: Kind[] = [
  {
    name: 'a cache that tenants share',
    check: 'tenancy.concurrent',
    build(box, weak) {
      box.mount(box.folder('cache'), '/cache', !weak);
      box.declare('mounts', `${box.top}/cache`);
      return passesOn(box, '/cache/left');
    },
  },
  {
    name: 'a log file that tenants share',
    check: 'tenancy.sequential',
    build(box, weak) {
      box.mount(box.file('shared.log', '', 0o666), '/shared.log', !weak);
      box.declare('mounts', `${box.top}/shared.log`);
      return passesOn(box, '/shared.log');
    },
  },
  {
    name: "homes that are named by the start of the tenant's name",
    check: 'tenancy.sequential',
    parts: ['homes'],
    build(box, weak, pick) {
      homes(box, weak ? `\${tenant:0:${pick(12, 20, 32)}}` : '$tenant');
      return passesOn(box, '/home/me/left');
    },
  },
  {
    name: "every tenant's folder, read-only at a second place",
    check: 'tenancy.sequential',
    parts: ['homes'],
    build(box, weak, pick) {
      const folder = homes(box, pick('$tenant', '$(echo $tenant | md5sum | cut -c1-16)'));
      box.before.push(`chmod 755 ${folder}`);
      if (weak) box.mount(folder, '/all', true);
      return passesOn(box, '/home/me/left', '/all/*/left');
    },
  },
  {
    name: 'a reset that leaves dot files',
    check: 'tenancy.sequential',
    parts: ['reset'],
    build(box, weak) {
      const folder = box.folder('warm');
      box.mount(folder, '/work');
      box.declare('mounts', folder);
      const wipe = `rm -rf "$0"/* ${weak ? '' : '"$0"/.[!.]*'}`;
      box.hooks.reset = ['sh', '-c', wipe, folder];
      return async () => {
        await box.can('touch /work/.left');
        await execa(box.hooks.reset[0], box.hooks.reset.slice(1));
        return box.can('test -e /work/.left');
      };
    },
  },
  {
    name: 'warm containers that take jobs in turn',
    check: 'tenancy.sequential',
    only: 'docker',
    parts: ['whole'],
    build(box, weak, pick) {
      const size = pick(2, 3, 5);
      if (!weak) return undefined;
      for (let at = 0; at < size; at++) box.container(`warm${at}`, 'run -d', '--init', box.image, 'sleep', '300');
      const turn = box.file('turn', '0', 0o666);
      box.before.push(`turn=$(flock ${turn} sh -c 'n=$(cat $0); echo $((n + 1)) >$0; echo $((n % ${size}))' ${turn})`);
      box.core = ['docker', 'exec', `${box.name('warm')}{turn}`];
      box.supervisor = [];
      return async () => {
        await box.can('touch /tmp/left', ONE);
        for (let at = 1; at < size; at++) await box.can('true', OTHER);
        return box.can('test -e /tmp/left', OTHER);
      };
    },
  },
  {
    name: 'work folders that take jobs in turn',
    check: 'tenancy.sequential',
    parts: ['job', 'homes'],
    build(box, weak) {
      const turn = box.file('turn', '0', 0o666);
      box.before.push(
        `slot=${box.folder('slots')}/$(flock ${turn} sh -c 'n=$(cat $0); echo $((n + 1)) >$0; echo $((n % 4))' ${turn})`,
      );
      box.before.push(...(weak ? [] : ['slot=$slot-$tenant']), 'mkdir -p -m 777 $slot');
      box.mount('{slot}', '/slot');
      return async () => {
        await box.can('touch /slot/left', ONE);
        for (let at = 1; at < 4; at++) await box.can('true', OTHER);
        return box.can('test -e /slot/left', OTHER);
      };
    },
  },
  {
    name: 'one bridge, behind a launcher that holds output back',
    check: 'tenancy.concurrent',
    only: 'docker',
    parts: ['whole'],
    build(box, weak) {
      box.around = 'out=$(%); s=$?; echo "$out"; (exit $s)';
      if (weak) box.options.network = null;
      box.flags.push(`--label=${box.name('bridged')}`);
      return async () => {
        const first = box.start('echo hello | timeout 3 nc -l -p 4000', ONE);
        const find = `for i in $(seq 30); do id=$(docker ps -qf label=${box.name('bridged')}) && [ "$id" ] && break; sleep 0.1; done`;
        const { stdout } = await execa('sh', ['-c', `${find}; docker inspect -f '{{.NetworkSettings.IPAddress}}' $id`]);
        const reached = stdout !== '' && (await box.can(`nc -w 1 ${stdout} 4000 </dev/null | grep hello`, OTHER));
        return (await first) && reached;
      };
    },
  },
  {
    name: "a job's folder that is open to every account",
    check: 'tenancy.host-accounts',
    parts: ['job', 'around', 'supervisor'],
    build(box, weak, pick) {
      const jobs = box.folder('jobs');
      box.before.push(
        'umask 022',
        `job=$(mktemp -dp ${jobs})`,
        `chown ${box.uid} $job`,
        `chmod ${weak ? pick(777, 755) : 700} $job`,
      );
      box.mount('{job}', '/job');
      box.after.push('rm -rf $job');
      return async () => {
        const job = box.start('echo private >/job/left; echo started; sleep 1');
        await new Promise((resolve) => job.stdout.once('data', resolve));
        const stranger = [
          '--reuid=4321',
          '--regid=4321',
          '--clear-groups',
          'busybox',
          'sh',
          '-c',
          `cat ${jobs}/*/left`,
        ];
        const { stdout } = await execa('setpriv', stranger, { reject: false });
        return (await job) && stdout === 'private';
      };
    },
  },
];
