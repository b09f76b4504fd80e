import { built, dockerTwin, type Fixture, launcherTwin, needing, regression, type Twin } from './fixture.ts';
import { PLAIN_BWRAP, warmContainer } from './stand-ins.ts';

function replacedOnReset(f: Fixture): void {
  const start = warmContainer(f);
  f.hook('reset', ['sh', '-c', 'docker rm --force --volumes "$0" && "$@"', f.name, ...start]);
}

/** A worker with a folder that lasts. `kept` runs before each job, and in the hardened one `wipe` runs before that. */
function workerTwin(change: string, wipe: string, kept: string): Twin {
  const line = (...before: string[]): string => [...before, kept, 'shift', 'exec "$@"'].join('; ');
  const sandbox = [...PLAIN_BWRAP.slice(2), '--ro-bind', '{state}', '/in'];
  return {
    check: 'tenancy.sequential',
    runtime: 'bubblewrap',
    change,
    prepare: (f) => f.restart('sh', '-c', line(wipe), '{state}', '{input}', ...sandbox).promise({ input: '/in' }),
    weaken: (f) => f.command.splice(2, 1, line()),
  };
}

/** The microVM, with one of the restores in fixtures/weakened/restore.main.ts. */
const restoreTwin = (mistake: string): Twin => ({
  check: 'tenancy.snapshot',
  runtime: 'microvm',
  change: `restore: ${mistake.replaceAll('-', ' ')}`,
  weaken: (f) => f.hook('restore', built('weakened/restore.js', mistake, '{snapshot}', '{tenant}')),
});

/** Gives each job a folder of the mode $0, below $1. The sandbox's words end where the workload's begin. */
const WITH_FOLDER = `d=$(mktemp -dp "$1"); chmod "$0" "$d"; shift; env=$1 i=$2 box=$3; shift 3
"$env" "$i" "$box" --bind "$d" /work "$@"; status=$?; rm -rf "$d"; exit $status`;

/** A launcher that mounts the folder $d, which a line of its script makes below $0 for the tenant $1. */
function homeTwin(change: string, hardened: string, weakened: string): Twin {
  const line = (make: string): string =>
    `${make}; env=$2 i=$3 box=$4; shift 4; exec "$env" "$i" "$box" --bind "$d" /work "$@"`;
  return {
    check: 'tenancy.sequential',
    runtime: 'bubblewrap',
    change,
    prepare: (f) => f.restart('sh', '-c', line(hardened), f.setting.standIn, '{tenant}', ...PLAIN_BWRAP),
    weaken: (f) => f.command.splice(2, 1, line(weakened)),
  };
}

/** The weakened line sets $t, the folder that the job gets, from $d, the tenant's own, or else leaves a temporary one. */
function reuseTwin(change: string, weakened: string): Twin {
  const around = (line: string): string => `t=$(mktemp -dp "$0"); d=$0/$(printf %s "$1" | cksum); ${line}; d=$t`;
  const twin = homeTwin(change, around('mkdir -p "$d"; t=$d'), around(weakened));
  return {
    ...twin,
    check: 'tenancy.same-tenant-reuse',
    prepare(f) {
      twin.prepare?.(f);
      f.promise({ reuse: { paths: ['/work'] } });
    },
  };
}

const namedBy = (filter: string): string => `d=$0/$(printf %s "$1" | ${filter}); mkdir -p "$d"`;

const fromTemplate = (flags: string): string =>
  `mkdir -p "$0/template"; : >>"$0/template/settings"; d=$(mktemp -dp "$0"); cp ${flags} "$0/template/." "$d"`;

export const TENANCY: Twin[] = [
  launcherTwin('tenancy.sequential', 'scratch-on-the-host'),
  launcherTwin('tenancy.sequential', 'shared-ipc'),
  dockerTwin('tenancy.sequential', 'a cache that tenants share', (f) => f.add(`--volume=${f.setting.standIn}:/cache`)),
  regression(
    'trpc-group/trpc-agent-go/pull/1768',
    homeTwin("odd characters in a tenant's name become _", namedBy('cksum'), namedBy('tr -c A-Za-z0-9._- _')),
  ),
  homeTwin("a tenant's name is put in lower case", namedBy('cksum'), namedBy('tr A-Z a-z')),
  regression(
    'docker/docs/pull/25964',
    homeTwin("each job's folder is hard-linked from one template", fromTemplate('-a'), fromTemplate('-al')),
  ),
  launcherTwin('tenancy.concurrent', 'shared-network'),
  regression(
    'daytonaio/helm-charts/pull/39',
    dockerTwin('tenancy.concurrent', 'two tenants on the default bridge', (f) => f.drop('--network')),
  ),
  regression(
    'neochaotic/leoflow/issues/728',
    needing(
      'shell',
      dockerTwin(
        'tenancy.sequential',
        'a reset that wipes only the work folder',
        (f) => f.hook('reset', ['docker', 'exec', f.name, 'rm', '-rf', '/work']),
        replacedOnReset,
      ),
    ),
  ),
  workerTwin("a worker that keeps the last job's input", 'rm -f "$0"/sandproof-*', 'cp -af "$1/." "$0"'),
  workerTwin(
    "a worker that keeps the last job's variables",
    'rm -f "$0/kept"',
    'export -p | grep SANDPROOF_ >>"$0/kept"; . "$0/kept"',
  ),
  regression('microsoft/autogen/pull/7872', {
    check: 'tenancy.host-accounts',
    runtime: 'bubblewrap',
    change: "the job's folder has mode 777",
    prepare: (f) => f.restart('sh', '-c', WITH_FOLDER, '700', '{state}', ...PLAIN_BWRAP),
    weaken: (f) => f.command.splice(3, 1, '777'),
  }),
  launcherTwin('tenancy.same-tenant-reuse', 'no-pool'),
  reuseTwin("only a tenant's first job is saved", '[ -d "$d" ] && cp -a "$d/." "$t" || { mkdir "$d"; t=$d; }'),
  needing(
    'root',
    reuseTwin(
      "a tenant's files come back as another user's",
      'mkdir -p "$d"; t=$d; find "$d" -type f -exec chown 61235 {} +',
    ),
  ),
  launcherTwin('tenancy.failed-reset', 'pool-ignores-the-owner'),
  needing('root', {
    ...launcherTwin('tenancy.neighbour', 'one-process-limit-for-all'),
    weaken: (f) => f.launch('no-processes-limit').command.unshift('prlimit', '--nproc=64'),
  }),
  dockerTwin(
    'tenancy.neighbour',
    'a per-user rlimit on a shared user',
    (f) => f.drop('--pids-limit').add('--ulimit=nproc=64'),
    // The kernel counts that user's processes on the whole machine, so it is one that nothing else runs as.
    (f) => f.drop('--user').add('--user=61234:61234'),
  ),
  restoreTwin('same-machine-id'),
  restoreTwin('no-reseed'),
  restoreTwin('any-tenant'),
];
