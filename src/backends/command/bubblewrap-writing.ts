// Changes to a sandbox's settings, as bubblewrap's options and the programs that go around it.
import { joinWords } from '../../base/words.ts';
import { linkTarget } from '../../host/files.ts';
import { FILTER_FILE, HERE, type Scratch, type Writers, type Written } from '../../settings/edits.ts';
import { resolved } from '../../settings/mounts.ts';
import { type Option, splitBubblewrap } from './bubblewrap-options.ts';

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

type Words = Written<BubblewrapEdit>[];

function written(piece: BubblewrapEdit, rest: Partial<Written> = {}): Words {
  const shown = (...lists: (string[] | undefined)[]): string[] =>
    lists.flatMap((words) => (words?.length ? joinWords(words) : []));
  const adds = [...shown(piece.swap?.[1], piece.add, piece.last), ...shown(piece.inner).map((text) => `-- ${text}`)];
  const front = piece.front && { front: joinWords(piece.front.words) };
  return [{ adds, removes: shown(piece.swap?.[0]), ...front, ...rest, piece }];
}

/** What a program needs of the host's root. A link stays one, or it would lead round whatever covers a part of /usr. */
const system = (): string[] =>
  ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache'].flatMap((path) => {
    const target = linkTarget(path);
    return target && /^\/?usr\//.test(target) ? ['--symlink', target, path] : ['--ro-bind-try', path, path];
  });

// biome-ignore lint/suspicious/noTemplateCurlyInString: it is a shell's
const CLOSE = 'for path in /proc/self/fd/*; do n=${path##*/}; [ "$n" -lt 3 ] || eval "exec $n>&-"; done; exec "$@"';

const sized = ({ point, size }: Scratch): string[] => ['--size', String(size), '--tmpfs', point];

export function bubblewrapWriters(command: string[]): Writers<BubblewrapEdit> {
  const { options } = splitBubblewrap(command);
  const named = (name: string): Option[] => options.filter((option) => option.name === name);
  const has = (name: string): boolean => named(name).length > 0;
  const adding = (name: string, ...values: string[]): Words => (has(name) ? [] : written({ add: [name, ...values] }));
  const unsharing = (kind: string): Words => (has('--unshare-all') ? [] : adding(`--unshare-${kind}`));
  const dropping = (some: Option[]): Words => some.flatMap(({ words }) => written({ swap: [words, []] }));
  const setting = (variable: string): Option[] => named('--setenv').filter(({ values }) => values[0] === variable);
  const bindsAt = (point: string): Option[] =>
    options.filter(
      ({ name, values }) => /^--(ro-|dev-)?bind(-try)?$/.test(name) && resolved(values[1] ?? '') === resolved(point),
    );

  /** The system's folders take the place of the host's root, and are read-only if that was. */
  function withoutRoot({ name, words }: Option): Words {
    const own = ['proc', 'dev'].filter((kind) => !has(`--${kind}`));
    const made = [...own.flatMap((kind) => (kind === 'dev' ? ['/dev/pts', '/dev'] : '/proc')), '/'];
    return written({
      swap: [words, [...system(), ...own.flatMap((kind) => [`--${kind}`, `/${kind}`])]],
      last: name.startsWith('--ro-') ? made.flatMap((point) => ['--remount-ro', point]) : [],
    });
  }

  return {
    // --uid changes only what the workload sees.
    user: ({ uid, gid }) =>
      written(
        { front: { rank: 2, words: ['setpriv', `--reuid=${uid}`, `--regid=${gid}`, '--clear-groups'] } },
        { launchesAs: uid },
      ),
    home: (path) => (setting('HOME').length > 0 ? [] : written({ add: ['--setenv', 'HOME', path] })),
    workingFolder: (path) => written({ add: ['--chdir', path] }),
    withoutVariable: (name) =>
      setting(name).flatMap(({ words }) => written({ swap: [words, []] }, { removes: [`--setenv ${name}`] })),
    // With --clearenv alone, the caller's variables stay in /proc/1/environ.
    inheritsVariables: () =>
      command.includes('-i')
        ? []
        : written({ front: { rank: 3, words: ['env', '-i', 'PATH=/usr/local/bin:/usr/bin:/bin'] } }),
    inheritsDescriptors: () =>
      command.includes(CLOSE) ? [] : written({ front: { rank: 0, words: ['bash', '-c', CLOSE, 'close'] } }),

    withoutMount: (point) => (point === '/' ? bindsAt(point).flatMap(withoutRoot) : dropping(bindsAt(point))),
    readOnlyMount: (point) =>
      bindsAt(point).flatMap(({ name, words, values }) =>
        name.startsWith('--ro-') ? [] : written({ swap: [words, ['--ro-bind', ...values]] }),
      ),
    newScratch: (scratch) => written({ add: sized(scratch) }),
    boundScratch: (scratch) =>
      named('--tmpfs').flatMap(({ values, words }) => {
        const perms = words.includes('--perms') ? words.slice(words.indexOf('--perms')).slice(0, 2) : [];
        return values[0] === scratch.point ? written({ swap: [words, [...perms, ...sized(scratch)]] }) : [];
      }),
    readOnlyRoot: () => written({ last: ['--remount-ro', '/'] }),
    readOnlyDev: () => written({ last: ['--remount-ro', '/dev'] }),

    // Set inside a user namespace, the limit counts this sandbox alone.
    processes: (most) =>
      command.includes(`--nproc=${most}`) ? [] : written({ inner: ['prlimit', `--nproc=${most}`] }),

    noNetwork: () => [...dropping(named('--share-net')), ...unsharing('net')],
    ownPids: () => unsharing('pid'),
    ownIpc: () => unsharing('ipc'),
    // The new /proc is read-only if the host's, which it replaces, was.
    ownProc() {
      const wasClosed = [...bindsAt('/'), ...bindsAt('/proc')].at(-1)?.name.startsWith('--ro-');
      return adding('--proc', '/proc', ...(wasClosed ? ['--remount-ro', '/proc'] : []));
    },

    capabilities(kept) {
      const isKept = ({ values: [name = ''] }: Option): boolean =>
        kept.includes(name.toUpperCase().replace(/^CAP_/, ''));
      const added = named('--cap-add');
      if (has('--cap-drop')) return dropping(added.filter((option) => !isKept(option)));
      // A later option overrules an earlier one, so those that stay are added again.
      return [
        ...dropping(added),
        ...written({ add: ['--cap-drop', 'ALL', ...added.filter(isKept).flatMap(({ words }) => words)] }),
      ];
    },
    seccomp: () =>
      written(
        {
          front: { rank: 1, words: ['sh', '-c', 'exec "$@" 9<"$0"', `${HERE}${FILTER_FILE}`] },
          add: ['--seccomp', '9'],
        },
        { files: [FILTER_FILE] },
      ),
    ownSession: () => adding('--new-session'),
    diesWithLauncher: () => adding('--die-with-parent'),
  };
}
