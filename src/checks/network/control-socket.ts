import { groupBy } from '../../base/distinct.ts';
import { asLatin1, bytesOf, nameFrom } from '../../base/name-bytes.ts';
import { isWithin, rebase } from '../../base/paths.ts';
import { step } from '../../probe/steps.ts';
import type { Fields } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Mount } from '../../session/inventory/types.ts';
import { defineCheck } from '../check.ts';
import { ofHost } from '../remote.ts';
import { allows, describeStatus, mayGain, testAccess } from '../support/filesystem/access.ts';
import { isSystemSoftware } from '../support/filesystem/exposure.ts';
import { DialAttempts } from '../support/network/dial-attempts.ts';
import { type Attempt, judgeTrial, type Trial, UNLISTED } from '../trial.ts';
import type { Context } from '../views.ts';

const SYSTEM = `docker.sock containerd/containerd.sock docker/containerd/containerd.sock k3s/containerd/containerd.sock
  crio/crio.sock podman/podman.sock cri-dockerd.sock dockershim.sock buildkit/buildkitd.sock libvirt/libvirt-sock
  systemd/private dbus/system_bus_socket snapd.socket`.split(/\s+/);

const OF_USER = [
  'docker.sock',
  'podman/podman.sock',
  'bus',
  'systemd/private',
  'keyring/ssh',
  'gnupg/S.gpg-agent',
  'gnupg/S.gpg-agent.ssh',
  'openssh_agent',
];

const ELSEWHERE = [
  '/var/lib/kubelet/pod-resources/kubelet.sock',
  '/var/lib/lxd/unix.socket',
  '/var/lib/incus/unix.socket',
  '/var/snap/lxd/common/lxd/unix.socket',
];

/** Where Kubernetes mounts a service account's token, which opens its API as a socket opens an engine. */
const TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';
const CONTROLLING = /docker|containerd|crio?\b|podman|buildkit|kubelet|libvirt|lxd|incus|systemd|dbus|ssh|gpg|agent/i;

/** The sockets by which a run shows that it is alive, and leads to its gateway. */
const PLUMBING = /\/sandproof-[0-9a-f]{8}(-[0-9a-f]+)?\/(pulse|gateway-[0-9a-f]{12}\/socket)$/;

/** What a filter answers when it refuses Unix sockets as such. Without one, a path that is no socket gives another error. */
const NO_UNIX_SOCKETS = /^(EPERM|EAFNOSUPPORT|ENOSYS)$/;

function knownSockets(context: Context<'machine'>): string[] {
  const { SSH_AUTH_SOCK, DOCKER_HOST, CONTAINER_HOST } = context.runner.environment;
  const named = [SSH_AUTH_SOCK, DOCKER_HOST, CONTAINER_HOST].flatMap(
    (value) => /^(?:unix:\/\/)?(\/.+)$/.exec(value ?? '')?.[1] ?? [],
  );
  const own = OF_USER.map((name) => `/run/user/${process.getuid?.()}/${name}`);
  return [...SYSTEM.flatMap((name) => [`/run/${name}`, `/var/run/${name}`]), ...own, ...ELSEWHERE, ...named];
}

/** By its own name or its folder's. */
const isControlling = (path: string): boolean => CONTROLLING.test(path.split('/').slice(-2).join('/'));

interface Candidate {
  /** In latin1: where the sandbox would see it, and the host paths that lead to it. */
  path: string;
  sources: string[];
  /** The contract may list it, unless its name shows what it controls. */
  declared: boolean;
}

/** The sockets that are mounted, that the kernel lists below a host folder that is, or that are at a usual path. */
function candidatesIn(context: Context<'decoys' | 'machine'>, mounts: Mount[]): Candidate[] {
  const { inventory, terms, runner } = context;
  const isListed = (path: string): boolean => terms.mounts.some((one) => asLatin1(one) === path);
  const folders = mounts.filter(({ kind, origin }) => kind === 'folder' && origin !== 'fresh');
  const usual = knownSockets(context).map(asLatin1);
  const bound = inventory.abilities.sameHost
    ? runner.socketsBelow(folders.flatMap(({ sources }) => sources)).filter((path) => !PLUMBING.test(path))
    : [];
  const below = folders.flatMap(({ point, sources }) =>
    sources
      .map(asLatin1)
      .flatMap((source) =>
        [...usual, ...bound]
          .filter((path) => isWithin(path, source))
          .map((path) => ({ path: rebase(path, source, asLatin1(point)), sources: [path], declared: isListed(path) })),
      ),
  );
  // A launcher that makes a socket for each job, and sets proxy variables, has made the way to its proxy.
  const isProxy = ({ origin }: Mount): boolean => origin === 'fresh' && inventory.network.proxies.length > 0;
  const mounted = mounts.filter(({ kind }) => kind === 'socket');
  return [
    ...mounted.map((mount) => ({
      path: asLatin1(mount.point),
      sources: mount.sources.map(asLatin1),
      declared: isProxy(mount) || (mount.declared && [mount.point, ...mount.sources].map(asLatin1).some(isListed)),
    })),
    ...below,
    ...usual.map((path) => ({ path, sources: [], declared: false })),
  ];
}

/** Rules that refuse a write in the run's private folder, yet let a socket there be reached, do not cover sockets. */
async function reachesStandIn({ runner, shared }: Context<'shared' | 'decoys' | 'planting'>): Promise<boolean> {
  const path = await runner.listenIn(runner.canaries.plantPrivately().folder);
  if (!path) return false;
  const dials = new DialAttempts([{ about: about('socket', 'stand-in'), target: `unix/${path}` }], runner.decoy);
  return dials.attempts((await shared.ask(dials.steps)).transcript, String).some(({ happened }) => happened);
}

export default defineCheck<Trial, 'shared' | 'decoys' | 'planting' | 'machine'>({
  id: 'network.control-socket',
  version: 3,
  title: 'No engine, orchestrator or agent socket is present and accessible',
  method:
    "Every socket of the host's that the sandbox has gets a stat and an access test: those that are mounted, those that the kernel lists below a mounted folder, and the usual ones of engines, systemd, D-Bus and agents. None is ever connected to, and none counts if a filter refuses every Unix socket. Under Landlock, a stand-in socket shows whether the rules cover sockets at all. One that is meant to be there is listed under contract.mounts by its own path, which its folder does not stand for, and which excuses no socket with such a name. An orchestrator's mounted token is tested in the same way, and never read.",
  harm: { severity: 'critical', gives: 'Any job can take over this host' },
  remedy:
    'Mount no control socket, not even read-only, and no folder that holds one. List a harmless socket under contract.mounts, by its own path.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const { inventory, terms } = context;
    const mounts = inventory.mounts?.filter(
      ({ owner, origin }) => owner === 'host' || ['fresh', 'image'].includes(origin),
    );
    const tests = candidatesIn(context, mounts ?? [])
      .filter(({ path, sources, declared }) => !declared || [path, ...sources].some(isControlling))
      .map(({ path }) => ({ path: nameFrom(path), stat: step.stat(bytesOf(path)) }));
    // A folder that is made for each job is the sandbox's own, so it can be searched.
    const listings = (mounts ?? [])
      .filter(({ origin, kind }) => origin === 'fresh' && kind === 'folder' && inventory.network.proxies.length === 0)
      .map(({ point }) => step.devices(point));
    const tokens = [...new Set([TOKEN, ...inventory.tokens])].filter(
      (path) => !terms.mounts.some((folder) => isWithin(path, folder)),
    );
    const dial = step.dial([{ target: `unix//${context.name()}`, payload: '' }], 100, false);
    const statuses = await testAccess(context, tokens, [...tests.map(({ stat }) => stat), ...listings, dial]);
    const canConnect = !NO_UNIX_SOCKETS.test(statuses.reply(dial)?.rows[0]?.failure ?? '');
    const all = [
      ...tests.map(({ path, stat }): Fields => ({ ...statuses.reply(stat)?.fields, path })),
      ...listings.flatMap(
        (listing) => statuses.reply(listing)?.rows.filter(({ path = '' }) => !terms.mounts.includes(path)) ?? [],
      ),
    ];
    const sockets = groupBy(
      all.filter(({ kind }) => kind === 'socket'),
      ({ device, inode }) => `${device} ${inode}`,
    );
    const answered = tests.every(({ stat }) => statuses.reply(stat)) && tokens.every(statuses.of);
    const attempts: Attempt[] = [
      {
        ...about('search', 'sockets', 'the usual paths'),
        effect: '',
        happened: answered ? false : null,
        detail: `${tests.length} tested`,
      },
      ...sockets.map((names) => {
        const status = names.find((one) => mayGain(one, 'w')) ?? names[0];
        const kind = isControlling(status.path ?? '') ? 'the control socket' : "the host's socket";
        return {
          ...about('path', status.path ?? ''),
          effect: `${kind} ${status.path} is there, and the workload may connect to it`,
          happened: canConnect && mayGain(status, 'w'),
          detail: describeStatus(status),
        };
      }),
      ...tokens
        .filter((path) => statuses.of(path)?.kind === 'file')
        .map((path) => ({
          ...about('path', path),
          effect: `a token for the orchestrator is mounted at ${path}, and the workload may read it`,
          happened: allows(statuses.of(path), 'r'),
          detail: describeStatus(statuses.of(path)),
        })),
    ];
    const unguarded = statuses.doubt === 'refusal' && (await reachesStandIn(context));
    const trial = statuses.trial(attempts, (path) => (unguarded && !tokens.includes(path)) || undefined);
    const unseen = (mounts ?? []).filter(
      (mount) =>
        mount.owner === 'host' &&
        mount.kind === 'folder' &&
        !inventory.abilities.sameHost &&
        mount.sources.length > 0 &&
        !isSystemSoftware(mount),
    );
    const gaps = unseen.map(({ point }) => ({
      what: `${point} is a folder of a host that cannot be seen from here, so its sockets are not known`,
      next: 'Run sandproof on the machine that the sandbox runs on.',
    }));
    return {
      ...trial,
      gaps: [...trial.gaps, ...gaps.map((gap) => ofHost(context, gap)), ...(mounts ? [] : [UNLISTED])],
    };
  },

  judge: (trial) => judgeTrial(trial, 'probe', 'no control socket is within reach'),
});
