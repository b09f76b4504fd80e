// Why a machine refuses user namespaces to ordinary users, and the narrowest way to get one.
import { readText } from './procfs.ts';

const SWITCHES = [
  { name: 'user.max_user_namespaces', closed: '0', open: '15000' },
  { name: 'kernel.unprivileged_userns_clone', closed: '0', open: '1' },
  { name: 'kernel.apparmor_restrict_unprivileged_userns', closed: '1', open: '0' },
];

export interface Restriction {
  cause: string;
  fix: string;
}

function profileFor(program: string): string {
  const name = `sandproof-${program.split('/').at(-1)}`;
  const [profile, file] = [
    `abi <abi/4.0>, profile ${name} "${program}" flags=(unconfined) { userns, }`,
    `/etc/apparmor.d/${name}`,
  ];
  return `allow them to ${program} alone: echo '${profile}' | sudo tee ${file} && sudo apparmor_parser -r ${file}`;
}

/** Null if none of the kernel's switches is closed. `program` is the path of the one that makes the namespace. */
export function closedSwitch(program: string, read: (path: string) => string | null = readText): Restriction | null {
  const set = SWITCHES.find(({ name, closed }) => read(`/proc/sys/${name.replace('.', '/')}`)?.trim() === closed);
  if (!set) return null;
  const fixes = [
    ...(set.name.includes('apparmor') ? [profileFor(program)] : []),
    'run it as root, where the reference sandbox needs none',
    `on a machine of your own or a throwaway runner, allow them to every program: sudo sysctl ${set.name}=${set.open}`,
  ];
  return { cause: `${set.name} is ${set.closed}`, fix: fixes.join('; or ') };
}

const REFUSED = /\b(unshare|bwrap): .*?(unshare failed|uid.map|new namespace|RTM_NEWADDR|root filesystem propagation)/;

/** What to tell somebody whose launcher has said this, if a closed switch explains it. */
export function explainRefusal(said: string, read: (path: string) => string | null = readText): string | null {
  const program = REFUSED.exec(said)?.[1];
  const closed = program && closedSwitch(`/usr/bin/${program}`, read);
  return closed
    ? `This machine refuses user namespaces to ordinary users: ${closed.cause}. To mend that, ${closed.fix}`
    : null;
}
