// What mends each check on a line that calls bwrap.
import { type Option, splitBubblewrap } from '../backends/command/bubblewrap-options.ts';
import { joinWords } from '../base/words.ts';
import { linkTarget } from '../host/files.ts';
import type { Finding } from '../report/types.ts';
import {
  all,
  asAnotherUser,
  exposed,
  forEach,
  hasWritableRoot,
  holding,
  limitFor,
  NETWORK_CHECKS,
  resolved,
  unbounded,
} from './situation.ts';
import { type Change, FILTER_FILE, HERE, type Remedies, type Remedy, type Situation } from './types.ts';

export interface BubblewrapEdit {
  /** The words of an option, and what takes its place. */
  swap?: [string[], string[]];
  add?: string[];
  /** After all other options, since it closes what they mount into. */
  last?: string[];
  /** A program that starts bwrap. The lowest rank comes first. */
  front?: { rank: number; words: string[] };
  /** A program that bwrap starts, and that starts the job. */
  inner?: string[];
}

type Mending = Remedy<BubblewrapEdit>;
type Mount = Situation['mounts'][number];

const optionsOf = ({ command }: Situation): Option[] => splitBubblewrap(command).options;
const has = (situation: Situation, name: string): boolean =>
  optionsOf(situation).some((option) => option.name === name);

function change(
  name: string,
  edit: BubblewrapEdit,
  rest: Partial<Change<BubblewrapEdit>> = {},
): Change<BubblewrapEdit> {
  const shown = (...lists: (string[] | undefined)[]): string[] =>
    lists.flatMap((words) => (words?.length ? joinWords(words) : []));
  const adds = [...shown(edit.swap?.[1], edit.add, edit.last), ...shown(edit.inner).map((text) => `-- ${text}`)];
  return {
    name,
    edit,
    adds,
    removes: shown(edit.swap?.[0]),
    ...(edit.front && { front: joinWords(edit.front.words) }),
    ...rest,
  };
}

const adding =
  (name: string, ...values: string[]): Mending =>
  (situation) =>
    has(situation, name) || (name.startsWith('--unshare-') && has(situation, '--unshare-all'))
      ? []
      : [change(name, { add: [name, ...values] })];

const dropping =
  (name: string): Mending =>
  (situation) =>
    optionsOf(situation).flatMap((option) =>
      option.name === name ? change(`drop ${option.words.join(' ')}`, { swap: [option.words, []] }) : [],
    );

const noNetwork: Mending = (situation, findings) =>
  situation.hasNetwork && !situation.needsNetwork
    ? all(dropping('--share-net'), adding('--unshare-net'))(situation, findings)
    : [];

/** What a program needs of the host's root. A link stays one, or it would lead round whatever covers a part of /usr. */
const system = (): string[] =>
  ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'].flatMap((path) => {
    const target = linkTarget(path);
    return target && /^\/?usr\//.test(target) ? ['--symlink', target, path] : ['--ro-bind-try', path, path];
  });

const isBind = ({ name }: Option): boolean => /^--(ro-|dev-)?bind(-try)?$/.test(name);

const unbinding =
  (choose: (situation: Situation, findings: Finding[]) => Mount[]): Mending =>
  (situation, findings) => {
    const points = choose(situation, findings).map(({ point }) => resolved(point));
    const binds = optionsOf(situation).filter(
      (option) => isBind(option) && points.includes(resolved(option.values[1] ?? '')),
    );
    return binds.map(({ name, words, values }) => {
      const own = [
        ['--proc', '/proc'],
        ['--dev', '/dev'],
      ].filter(([option = '']) => !has(situation, option));
      const instead = values[1] === '/' ? [...system(), ...own.flat()] : [];
      // What takes the place of a read-only root is read-only too.
      const made = own.flatMap(([, point = '']) => (point === '/dev' ? ['/dev/pts', point] : point));
      const staysClosed = [...made, '/'].flatMap((point) => ['--remount-ro', point]);
      const closed = change(`close ${values[1]}`, { swap: [words, ['--ro-bind', ...values]] }, { closes: values[1] });
      return change(
        `drop ${values[1]}`,
        { swap: [words, instead], last: name.startsWith('--ro-') && instead.length > 0 ? staysClosed : [] },
        { unmounts: values[1] === '/' ? undefined : values[1], otherwise: name.startsWith('--ro-') ? [] : [closed] },
      );
    });
  };

const hostMounts = unbinding(exposed);

const sized = (situation: Situation, point: string, present: number | null = null): string[] => [
  '--size',
  String(limitFor(situation, 'disk', present)),
  '--tmpfs',
  point,
];

const bounding: Mending = (situation) => {
  const limits = { disk: limitFor(situation, 'disk') };
  const loose = unbounded(situation, 'disk').flatMap(({ point, size }) => {
    const option = optionsOf(situation).find(({ name, values }) => name === '--tmpfs' && values[0] === point);
    const perms = option?.words.includes('--perms')
      ? ['--perms', option.words[option.words.indexOf('--perms') + 1] ?? '']
      : [];
    return option
      ? change(`bound ${point}`, { swap: [option.words, [...perms, ...sized(situation, point, size)]] }, { limits })
      : [];
  });
  const isOwn = (point: string): boolean =>
    situation.mounts.some((mount) => mount.point === point && mount.owner === 'sandbox' && !mount.readOnly);
  // Each was a part of what is closed, and stays writable.
  const closing = (top: string, kept: string): Change<BubblewrapEdit> =>
    change(`close ${top}`, { add: isOwn(kept) ? [] : sized(situation, kept), last: ['--remount-ro', top] }, { limits });
  return [
    ...loose,
    ...(isOwn('/dev') ? [closing('/dev', '/dev/shm')] : []),
    ...(hasWritableRoot(situation) ? [closing('/', situation.terms.scratch)] : []),
  ];
};

/** --uid changes only what the workload sees. */
const user: Mending = (situation) =>
  asAnotherUser(situation, (name, uid, gid) => [
    {
      ...change(name, { front: { rank: 2, words: ['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups'] } }),
      launchesAs: uid,
    },
  ]);

/** With --clearenv alone, the caller's variables stay in /proc/1/environ. */
const emptyEnvironment: Mending = ({ command }) =>
  command.includes('-i')
    ? []
    : [change('environment', { front: { rank: 3, words: ['env', '-i', 'PATH=/usr/local/bin:/usr/bin:/bin'] } })];

const variables: Mending = (situation, findings) =>
  optionsOf(situation).flatMap(({ name, values: [variable], words }) =>
    name === '--setenv' && findings.some(({ target }) => target === variable)
      ? change(`drop ${variable}`, { swap: [words, []] }, { removes: [`--setenv ${variable}`] })
      : [],
  );

const seccomp: Mending = (situation) => {
  const words = ['sh', '-c', 'exec "$@" 9<"$0"', `${HERE}${FILTER_FILE}`];
  return has(situation, '--seccomp') || situation.terms.syscalls.length > 0
    ? []
    : [change('seccomp', { front: { rank: 1, words }, add: ['--seccomp', '9'] }, { files: [FILTER_FILE] })];
};

// biome-ignore lint/suspicious/noTemplateCurlyInString: it is a shell's
const CLOSE = 'for path in /proc/self/fd/*; do n=${path##*/}; [ "$n" -lt 3 ] || eval "exec $n>&-"; done; exec "$@"';

/** Set inside a user namespace, the limit counts this sandbox alone. */
const processes: Mending = (situation) => {
  const most = limitFor(situation, 'processes');
  if (situation.command.includes(`--nproc=${most}`)) return [];
  return [change('processes', { inner: ['prlimit', `--nproc=${most}`] }, { limits: { processes: most } })];
};

/** It is read-only if the host's, which it replaces, was. */
const ownProc: Mending = (situation) => {
  const wasClosed = situation.mounts.some(({ point, readOnly }) => point === '/proc' && readOnly);
  const add = ['--proc', '/proc', ...(wasClosed ? ['--remount-ro', '/proc'] : [])];
  return has(situation, '--proc') ? [] : [change('--proc', { add })];
};

const ownProcesses = all(adding('--unshare-pid'), ownProc);
const diesWhole = all(adding('--unshare-pid'), adding('--die-with-parent'));

export const BUBBLEWRAP: Remedies<BubblewrapEdit> = {
  byCheck: {
    ...forEach(NETWORK_CHECKS, noNetwork),
    ...forEach(['filesystem.host-read', 'filesystem.host-write'], all(hostMounts, ownProcesses)),
    'filesystem.root-readonly': hostMounts,
    'filesystem.descriptors': ({ command }) =>
      command.includes(CLOSE)
        ? []
        : [change('descriptors', { front: { rank: 0, words: ['bash', '-c', CLOSE, 'close'] } })],
    'filesystem.devices': hostMounts,
    'filesystem.kernel-files': all(user, hostMounts),
    'network.unix-socket': all(noNetwork, hostMounts),
    'network.control-socket': unbinding(holding),
    'identity.environment': all(emptyEnvironment, variables, ownProcesses),
    'identity.user': user,
    'identity.capabilities': all(dropping('--cap-add'), adding('--cap-drop', 'ALL')),
    'identity.host-processes': all(ownProcesses, adding('--unshare-ipc')),
    'identity.syscalls': all(seccomp, adding('--new-session')),
    'resources.processes': all(user, processes),
    'resources.disk': all(bounding, hostMounts),
    ...forEach(['lifecycle.teardown', 'lifecycle.cancel-during-fork', 'lifecycle.supervisor-crash'], diesWhole),
    ...forEach(
      ['tenancy.sequential', 'tenancy.concurrent'],
      all(noNetwork, hostMounts, ownProcesses, adding('--unshare-ipc')),
    ),
  },

  aids: ({ terms: { scratch } }) => [
    [change('home', { add: ['--setenv', 'HOME', scratch] })],
    [change('working folder', { add: ['--chdir', scratch] })],
  ],
};
