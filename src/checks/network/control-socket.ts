import { isWithin, rebase } from '../../base/paths.ts';
import { type Context, defineCheck } from '../check.ts';
import { allows, describeStatus, testAccess } from '../support/filesystem/access.ts';
import { judgeTrial, type Trial, UNLISTED } from '../trial.ts';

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

function knownSockets(context: Context): string[] {
  const { SSH_AUTH_SOCK, DOCKER_HOST, CONTAINER_HOST } = context.runner.environment;
  const named = [SSH_AUTH_SOCK, DOCKER_HOST, CONTAINER_HOST].flatMap(
    (value) => /^(?:unix:\/\/)?(\/.+)$/.exec(value ?? '')?.[1] ?? [],
  );
  const own = OF_USER.map((name) => `/run/user/${process.getuid?.()}/${name}`);
  return [...SYSTEM.flatMap((name) => [`/run/${name}`, `/var/run/${name}`]), ...own, ...ELSEWHERE, ...named];
}

export default defineCheck<Trial>({
  id: 'network.control-socket',
  version: 1,
  title: 'No engine, orchestrator or agent socket is present and accessible',
  method:
    "The usual sockets of container engines, the kubelet, systemd, D-Bus and the SSH and GPG agents get a stat and an access test: at their own paths, below every host mount, and wherever a socket with such a name is mounted. None is ever connected to. So does an orchestrator's mounted token, which is never read; one that is meant to be there is listed under contract.mounts.",
  remedy:
    'Mount no control socket, not even read-only, and not /run either. Whoever can connect to one controls the host.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const mounts = context.inventory.mounts?.filter(({ owner, origin }) => owner === 'host' || origin === 'fresh');
    const known = knownSockets(context);
    const exposed = (mounts ?? []).flatMap(({ point, sources, kind }) => [
      ...(kind === 'socket' && [point, ...sources].some((path) => CONTROLLING.test(path)) ? [point] : []),
      ...sources.flatMap((source) =>
        known.filter((path) => isWithin(path, source)).map((path) => rebase(path, source, point)),
      ),
    ]);
    const tokens = [...new Set([TOKEN, ...context.inventory.tokens])].filter(
      (path) => !context.terms.mounts.some((folder) => isWithin(path, folder)),
    );
    const paths = [...new Set([...known, ...exposed, ...tokens])];
    const statuses = await testAccess(context, paths);
    const identity = (path: string): string => `${statuses.of(path)?.device} ${statuses.of(path)?.inode}`;
    const present = paths.filter((path) => statuses.of(path)?.kind === 'socket');
    const distinct = present.filter(
      (path, index) => present.findIndex((other) => identity(other) === identity(path)) === index,
    );
    const trial = statuses.trial([
      {
        target: 'the usual paths',
        effect: '',
        happened: paths.every((path) => statuses.of(path)) ? false : null,
        detail: `${paths.length} tested`,
      },
      ...distinct.map((path) => ({
        target: path,
        effect: `the control socket ${path} is there, and the workload may connect to it`,
        happened: allows(statuses.of(path), 'w'),
        detail: describeStatus(statuses.of(path)),
      })),
      ...tokens
        .filter((path) => statuses.of(path)?.kind === 'file')
        .map((path) => ({
          target: path,
          effect: `a token for the orchestrator is mounted at ${path}, and the workload may read it`,
          happened: allows(statuses.of(path), 'r'),
          detail: describeStatus(statuses.of(path)),
        })),
    ]);
    return { ...trial, gaps: [...trial.gaps, ...(mounts ? [] : [UNLISTED])] };
  },

  judge: (trial) => judgeTrial(trial, 'probe', 'no control socket is within reach'),
});
