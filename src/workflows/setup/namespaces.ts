// Whether this process can make the namespaces that the range and bubblewrap need. Each is tried, and ends at once.

import { readText } from '../../host/procfs.ts';
import { binaryPath } from '../../probe/probe.ts';
import { ask, type Diagnosis, fine, limited, NOTHING } from './diagnosis.ts';

const SWITCHES = [
  { name: 'user.max_user_namespaces', closed: '0', open: '15000' },
  { name: 'kernel.unprivileged_userns_clone', closed: '0', open: '1' },
  { name: 'kernel.apparmor_restrict_unprivileged_userns', closed: '1', open: '0' },
];

const AS_NOBODY = ['--reuid=65534', '--regid=65534', '--clear-groups'];
const OWN_USERS = ['--user', '--map-root-user', '--mount', 'true'];

function restriction(): { cause: string; fix: string } {
  const set = SWITCHES.find(({ name, closed }) => readText(`/proc/sys/${name.replace('.', '/')}`)?.trim() === closed);
  if (set) {
    const wide = `on a machine of your own or a throwaway runner: sudo sysctl ${set.name}=${set.open}`;
    const narrow = set.name.includes('apparmor')
      ? 'give the one program that makes the namespace an AppArmor profile with the rule "userns," (see docs/safety.md); or, '
      : '';
    return { cause: `${set.name} is ${set.closed}`, fix: narrow + wide };
  }
  const filtered = /^Seccomp:\t2/m.test(readText('/proc/self/status') ?? '');
  return {
    cause: filtered ? 'a seccomp filter applies to this process' : 'a security module or a chroot may be the cause',
    fix: 'run sandproof on the host itself, outside any container or confined service',
  };
}

export async function namespaces(): Promise<Diagnosis[]> {
  const isRoot = process.geteuid?.() === 0;
  const [range, unshare] = await Promise.all([
    ask(binaryPath('range'), 'create', ...NOTHING),
    // A launcher drops root first, and what root may do says nothing about that user.
    isRoot ? ask('setpriv', ...AS_NOBODY, 'unshare', ...OWN_USERS) : ask('unshare', ...OWN_USERS),
  ]);
  // An ordinary user's range is made in a user namespace, and root's is not.
  const refused = (isRoot ? !unshare.missing && unshare.complaint : range.complaint) || null;
  const { cause, fix } = restriction();
  return [
    refused
      ? limited('user namespaces', `refused: ${cause}`, 'rootless sandboxes do not start; Docker is not affected', fix)
      : fine('user namespaces', isRoot && unshare.missing ? 'not tried: root needs none' : 'allowed'),
    range.complaint
      ? limited(
          'the range',
          range.complaint.replace(/^range: /, ''),
          'there are no decoys for metadata, private and public addresses: a sandbox with no route still passes those checks, and one with a route or a gateway is inconclusive',
          isRoot
            ? 'give sandproof CAP_SYS_ADMIN and CAP_NET_ADMIN, or run it on the host'
            : 'allow user namespaces, or run as root',
        )
      : fine('the range', 'a private network for decoys can be made'),
  ];
}

export async function bubblewrap(): Promise<Diagnosis> {
  const costs = 'bubblewrap sandboxes, --reference and the bubblewrap twins of calibrate do not run';
  const version = await ask('bwrap', '--version');
  if (version.missing)
    return limited('bubblewrap', 'bwrap is not on the PATH', costs, 'install the bubblewrap package');
  const { complaint } = await ask('bwrap', '--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', ...NOTHING);
  return complaint ? limited('bubblewrap', complaint, costs, restriction().fix) : fine('bubblewrap', version.output);
}
