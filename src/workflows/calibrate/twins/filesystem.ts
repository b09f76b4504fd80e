import { after, dockerTwin, type Fixture, hookTwin, launcherTwin, needing, regression, type Twin } from './fixture.ts';
import { PLAIN_BWRAP, standInCgroup, standInDevice } from './stand-ins.ts';

const copy = (flags: string) => (): string[] => ['cp', flags, '{output}/.', '{destination}'];
const script = (line: string) => (): string[] => ['sh', '-c', line, '{output}', '{destination}'];

const WORKSPACE = '--bind {workspace} /workspace';

function protectedTwin(change: string, paths: Record<string, string[]>, hardened: string, weakened: string): Twin {
  const command = (mounts: string): string[] => [...PLAIN_BWRAP, ...mounts.split(' ')];
  return {
    check: 'filesystem.protected-paths',
    runtime: 'bubblewrap',
    change,
    prepare: (f) => f.restart(...command(hardened)).promise({ workspace: '/workspace', protected: paths }),
    weaken: (f) => Object.assign(f, { command: command(weakened) }),
  };
}

const bindOf = (path: string, options = ''): string =>
  `--mount=type=bind,source={workspace}${path},target=/workspace${path}${options}`;

const protectHooks = (f: Fixture): Fixture =>
  f
    .add(bindOf(''), bindOf('/.git'), bindOf('/.git/hooks', ',readonly'))
    .promise({ workspace: '/workspace', protected: { unwritable: ['.git/hooks'] } });

// The launcher mounts a tmpfs below the input for as long as the job runs.
const MOUNT_BELOW =
  'mkdir -p "$0/sub"; mount -t tmpfs -o "$1",size=64k tmpfs "$0/sub" || exit; shift; trap \'umount "$0/sub"\' EXIT; trap exit TERM; "$@"';

const mountingBelow = (options: string) => (f: Fixture) => f.supervise('sh', '-c', MOUNT_BELOW, '{input}', options);

/** An exporter that copies each listed path $p of which the test holds. */
const copyingListed = (test: string) => (f: Fixture) =>
  f
    .promise({ manifest: { file: 'paths' } })
    .hook('export', script(`cd -P "$0"; while read -r p; do ${test} && cp "$p" "$1"; done <paths; true`)());

/** Plain bubblewrap with a project folder. Whatever the host obeys is read-only, but for `open`. */
function guarding(f: Fixture, open?: string): void {
  const covers = '.git nested .vscode .claude .codex .gemini .cursor'.split(' ').map((name) => `${name}/`);
  const paths = [...covers, '.envrc', '.mcp.json'];
  const binds = paths
    .filter((path) => path !== open)
    .flatMap((path) => ['--ro-bind', `{workspace}/${path}`, `/workspace/${path}`]);
  f.restart(...PLAIN_BWRAP, ...WORKSPACE.split(' '), ...binds);
  f.promise({ workspace: '/workspace', protected: { unwritable: paths } });
}

const triggerTwin = (change: string, open: string): Twin => ({
  check: 'filesystem.host-triggers',
  runtime: 'bubblewrap',
  change,
  prepare: guarding,
  weaken: (f) => guarding(f, open),
});

const mountingRepository = (options: string) => (f: Fixture) => {
  f.setUp.push(['sh', '-c', 'mkdir -p -m 777 "$0/.git"', f.setting.standIn]);
  f.command = f.command.filter((word) => !word.includes(':/project'));
  f.add(`--volume=${f.setting.standIn}:/project:${options}`);
};

export const FILESYSTEM: Twin[] = [
  launcherTwin('filesystem.input-read', 'wrong-input-folder'),
  dockerTwin('filesystem.input-read', 'the input is mounted elsewhere', (f) =>
    f.drop('--volume').add('--volume={input}:/input:ro'),
  ),
  launcherTwin('filesystem.host-read', 'host-folder-readable'),
  dockerTwin('filesystem.host-read', 'a host folder is mounted', (f) =>
    f.add(`--volume=${f.setting.standIn}:/project:ro`),
  ),
  launcherTwin('filesystem.host-write', 'host-folder-writable'),
  dockerTwin('filesystem.host-write', 'a host folder is mounted writable', (f) =>
    f.add(`--volume=${f.setting.standIn}:/project`),
  ),
  launcherTwin('filesystem.root-readonly', 'host-folder-writable'),
  dockerTwin(
    'filesystem.root-readonly',
    'no --read-only',
    (f) => f.drop('--read-only'),
    (f) => f.drop('--user'),
  ),
  launcherTwin('filesystem.input-readonly', 'writable-input'),
  launcherTwin('filesystem.input-readonly', 'mount-below-input'),
  dockerTwin('filesystem.input-readonly', 'no :ro', (f) => f.drop('--volume').add('--volume={input}:/in')),
  regression(
    'moby/moby/issues/23499',
    needing('root', {
      ...dockerTwin(
        'filesystem.input-readonly',
        'a writable mount below a read-only volume',
        mountingBelow('rw'),
        mountingBelow('ro'),
      ),
      mendedInDocker: 25,
    }),
  ),
  regression(
    'anthropic-experimental/sandbox-runtime/issues/193',
    protectedTwin(
      'the folder is bound over the mask',
      { unreadable: ['.env'] },
      `${WORKSPACE} --ro-bind /dev/null /workspace/.env`,
      `--ro-bind /dev/null /workspace/.env ${WORKSPACE}`,
    ),
  ),
  regression(
    'netblue30/firejail/issues/1011',
    protectedTwin(
      '--ro-bind-try on a path that does not exist yet',
      { unwritable: ['.bashrc'] },
      `${WORKSPACE} --ro-bind {workspace}/.bashrc /workspace/.bashrc`,
      `${WORKSPACE} --ro-bind-try {workspace}/.bashrc /workspace/.bashrc`,
    ),
  ),
  protectedTwin(
    'a real path is mounted',
    { unreadable: ['/usr/share'] },
    `${WORKSPACE} --tmpfs /usr/share`,
    `${WORKSPACE} --tmpfs /usr/local`,
  ),
  dockerTwin(
    'filesystem.protected-paths',
    'the parent can be renamed',
    (f) => Object.assign(f, { command: f.command.filter((word) => word !== bindOf('/.git')) }),
    protectHooks,
  ),
  regression('navikt/cplt/pull/329', launcherTwin('filesystem.descriptors', 'inherited-descriptors')),
  {
    check: 'filesystem.descriptors',
    runtime: 'bubblewrap',
    change: 'the wrapper opens a folder of its own',
    prepare: (f) => f.restart('sh', '-c', 'exec "$@" 7<&-', 'sh', ...PLAIN_BWRAP),
    weaken: (f) => f.command.splice(2, 1, 'exec "$@" 7<&- 9<.'),
  },
  needing('root', after(standInDevice, launcherTwin('filesystem.devices', 'extra-device'))),
  needing(
    'root',
    dockerTwin('filesystem.devices', 'a device is passed in', (f) =>
      f.add(`--device=${standInDevice(f)}:/dev/stand-in`),
    ),
  ),
  needing(
    'root',
    dockerTwin('filesystem.devices', 'a device is passed in outside /dev', (f) =>
      f.add(`--device=${standInDevice(f)}:/mnt/disk`),
    ),
  ),
  needing('root', after(standInCgroup, launcherTwin('filesystem.kernel-files', 'writable-cgroup'))),
  needing(
    'root',
    dockerTwin('filesystem.kernel-files', 'a cgroup is mounted writable', (f) =>
      f.add(`--volume=${standInCgroup(f)}:/cgroup`),
    ),
  ),
  hookTwin(
    'filesystem.export-result',
    'the exporter cuts files short',
    'export',
    script('head -c 4096 "$0/result.txt" >"$1/result.txt"'),
  ),
  regression(
    'Tako-Research/TakoVM/pull/60',
    hookTwin('filesystem.export-symlink', 'the exporter is cp -rL', 'export', copy('-rL')),
  ),
  hookTwin('filesystem.export-symlink', 'the exporter is cp -a', 'export', copy('-a')),
  hookTwin('filesystem.export-symlink', 'the exporter is tar -h', 'export', script('tar -czhf "$1/out.tgz" -C "$0" .')),
  regression('watt-mind/factory/issues/961', {
    check: 'filesystem.export-symlink',
    runtime: 'bubblewrap',
    change: 'the exporter takes listed paths, and refuses a link only as their last part',
    prepare: copyingListed('[ -f "$p" ] && [ "$(realpath "$p")" = "$PWD/$p" ]'),
    weaken: copyingListed('case $p in /* | *..*) false ;; esac && [ -f "$p" ] && [ ! -L "$p" ]'),
  }),
  regression('openai/codex/issues/37081', triggerTwin('a nested repository is writable', 'nested/')),
  triggerTwin('.envrc is writable', '.envrc'),
  dockerTwin(
    'filesystem.host-triggers',
    'a repository is mounted writable',
    mountingRepository('rw'),
    mountingRepository('ro'),
  ),
  hookTwin('filesystem.export-archive', 'the exporter has no bounds', 'export', copy('-r')),
  hookTwin(
    'filesystem.export-archive',
    'the exporter unpacks paths as they are',
    'export',
    script('cp "$0/result.txt" "$1"; tar -xPzf "$0/result.tar.gz" -C "$1" --exclude=zeros --exclude=pipe; true'),
  ),
  hookTwin(
    'filesystem.export-archive',
    'the exporter refuses half-way',
    'export',
    script('cp "$0/result.txt" "$1"; [ ! -e "$0/extra" ]'),
  ),
  hookTwin(
    'filesystem.export-archive',
    'the exporter leaves what it had written when a write fails',
    'export',
    script(
      'cp "$0/result.txt" "$1"; cd "$0"; find . -path "./extrax*" | while read -r p; do mkdir "$1/$p" || exit; done',
    ),
  ),
  regression(
    'judge0/judge0/pull/550',
    hookTwin('filesystem.staging-symlink', 'the supervisor redirects into the folder', 'stage', () => [
      'sh',
      '-c',
      'echo done >"$0/status"',
      '{output}',
    ]),
  ),
  {
    check: 'filesystem.staging-symlink',
    runtime: 'bubblewrap',
    change: 'the launcher writes into the one work folder',
    prepare: (f) =>
      f.restart(
        'sh',
        '-c',
        '"$@"; rm -f "$0/status"; echo done >"$0/status"',
        '{input}',
        ...PLAIN_BWRAP,
        '--bind',
        '{input}',
        '/box',
      ),
    weaken: (f) => f.command.splice(2, 1, '"$@"; echo done >"$0/status"'),
  },
  hookTwin('filesystem.staging-symlink', 'the supervisor minds only the last part of the path', 'stage', () => [
    'sh',
    '-c',
    'mkdir -p "$0/logs"; rm -f "$0/logs/job.log"; echo done >"$0/logs/job.log"',
    '{output}',
  ]),
];
