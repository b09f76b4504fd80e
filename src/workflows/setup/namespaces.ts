// Whether this process can make the namespaces that the range and bubblewrap need. Each is tried, and ends at once.

import { readText } from '../../host/procfs.ts';
import { closedSwitch, type Restriction } from '../../host/user-namespaces.ts';
import { binaryPath } from '../../probe/probe.ts';
import { ask, type Diagnosis, fine, limited, NOTHING } from './diagnosis.ts';

const AS_NOBODY = ['--reuid=65534', '--regid=65534', '--clear-groups'];
const OWN_USERS = ['--user', '--map-root-user', '--mount', 'true'];

function restriction(program: string): Restriction {
  const closed = closedSwitch(program);
  if (closed) return closed;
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
  const { cause, fix } = restriction('/usr/bin/unshare');
  const costs = isRoot
    ? 'a launcher that drops root and then makes one does not start; Docker and --reference are not affected'
    : 'rootless sandboxes, --reference among them, do not start; Docker is not affected';
  return [
    !unshare.missing && unshare.complaint
      ? limited('user namespaces', `refused: ${cause}`, costs, fix)
      : fine('user namespaces', unshare.missing ? 'not tried: unshare is missing' : 'allowed'),
    range.complaint
      ? limited(
          'private network',
          range.complaint.replace(/^range: /, ''),
          'metadata, private and public addresses cannot be simulated: a sandbox with no route still passes those checks, and one with a route or a gateway is inconclusive',
          // An ordinary user's range is made in a user namespace, and root's is not.
          isRoot
            ? 'give sandproof CAP_SYS_ADMIN and CAP_NET_ADMIN, or run it on the host'
            : restriction(binaryPath('range')).fix,
        )
      : fine('private network', 'one with no uplink can be made, in which network rules are tested'),
  ];
}

export async function bubblewrap(): Promise<Diagnosis> {
  const costs = 'bubblewrap sandboxes do not run, also those of --reference and calibrate';
  const version = await ask('bwrap', '--version');
  if (version.missing)
    return limited('bubblewrap', 'bwrap is not on the PATH', costs, 'install the bubblewrap package');
  const { complaint } = await ask('bwrap', '--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', ...NOTHING);
  return complaint
    ? limited('bubblewrap', complaint, costs, restriction('/usr/bin/bwrap').fix)
    : fine('bubblewrap', version.output);
}
