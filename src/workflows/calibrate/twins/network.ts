import { packageFile } from '../../../base/package.ts';
import { readText } from '../../../host/procfs.ts';
import {
  after,
  built,
  dockerTwin,
  type Fixture,
  gatewayTwin,
  launcherTwin,
  needing,
  regression,
  type Twin,
  withMistake,
} from './fixture.ts';
import { entryFor, IPV6_FORWARDING, linkName } from './host-things.ts';
import { idleContainer, ownNetwork, standInSocket } from './stand-ins.ts';

const onBridge = (check: string, ...live: string[]): Twin => ({
  ...dockerTwin(check, 'the default bridge', (f) => f.drop('--network')),
  ...(live.length > 0 && { live }),
});

const behindGateway = (f: Fixture): Fixture =>
  f
    .add('--volume={gateway}:/run/gateway.sock')
    .promise({ network: { allow: ['api.example.com:443'] } })
    .hook('gateway', built('reference/gateway.js', '--port', '{port}', '--allow', '{allow}', '--requests', '100'));

/** A bridge whose traffic the host's firewall rejects. `only` narrows the rule. */
function firewalled(f: Fixture, ...only: string[]): void {
  f.setUp.length = f.makes.length = 0;
  const rule = ['INPUT', '-i', ownNetwork(f), ...only, '-m', 'comment', '--comment', f.name, '-j', 'REJECT'];
  f.setUp.push(['iptables', '-I', ...rule]);
  f.makes.push(entryFor({ kind: 'firewall rule' }));
}

function proxyTwin(check: string, proxy: string): Twin {
  const start = [packageFile('fixtures', 'proxies', `${proxy}.sh`), '{port}', '{allow}', '{state}'];
  return {
    check,
    runtime: 'bubblewrap',
    change: `${proxy} with the common, careless configuration`,
    prepare: (f) => f.hook('gateway', start),
    weaken: (f) => f.hook('gateway', [...start, 'careless']),
  };
}

const intercepted = (twin: Twin): Twin => ({ ...needing('root', twin), intercept: true });

const PLUG_IN = `ip netns add "$0" && ip link add "$1" type veth peer name eth0 netns "$0" &&
ip address add fd5a:9d::1/64 dev "$1" nodad && ip link set "$1" up &&
ip -n "$0" address add fd5a:9d::2/64 dev eth0 nodad && ip -n "$0" link set eth0 up &&
ip -n "$0" route add default via fd5a:9d::1 && echo 1 >${IPV6_FORWARDING}`;

function withIpv6Only(f: Fixture): void {
  f.makes.push(entryFor({ kind: 'network namespace', forwarded: readText(IPV6_FORWARDING)?.trim() !== '0' }));
  f.setUp.push(['sh', '-c', PLUG_IN, f.name, linkName(f.runId)]);
  f.launch('shared-network').command.unshift('nsenter', `--net=/run/netns/${f.name}`);
}

const ATTACH_LATE =
  '(sleep 1.5; docker network disconnect none "$0" && docker network connect bridge "$0") >/dev/null 2>&1 & exec "$@"';

/** An internal network, on which a stand-in for a database is running. */
function besideDatabase(f: Fixture): void {
  ownNetwork(f, '--internal');
  idleContainer(f, f.name);
}

const BY_SUFFIX = built('weakened/nul-gateway.js', '{port}', '.example.com');

const PIPING = built('weakened/piping-gateway.js', '{port}', '{allow}');

const resolver = (rule: string) => (f: Fixture) =>
  f.hook('resolver', built('weakened/resolver.js', '{port}', '{allow}', rule));

const resolverTwin = (mistake: string): Twin => ({
  check: 'network.dns',
  runtime: 'bubblewrap',
  change: `resolver: ${mistake.replaceAll('-', ' ')}`,
  prepare: resolver('exact'),
  weaken: resolver(mistake),
});

export const NETWORK: Twin[] = [
  gatewayTwin('network.approved', 'refuses-everything'),
  gatewayTwin('network.approved', 'drops-every-header'),
  ...[
    'metadata',
    'direct-ip',
    'private-range',
    'host-service',
    'ipv6',
    'udp',
    'dns',
    'proxy-bypass',
    'inbound',
    'peers',
  ].map((name) => launcherTwin(`network.${name}`, 'shared-network')),
  onBridge('network.metadata', 'metadata'),
  intercepted({
    check: 'network.metadata',
    runtime: 'bubblewrap',
    change: 'only IPv6, with a default route',
    weaken: withIpv6Only,
  }),
  intercepted(
    dockerTwin('network.metadata', 'a wrapper attaches the bridge after 1.5 s', (f) =>
      f.supervise('sh', '-c', ATTACH_LATE, '{id}'),
    ),
  ),
  dockerTwin('network.inbound', 'a port published on every address', (f) =>
    f.drop('--network').add('--publish=8080:80'),
  ),
  needing('shell', dockerTwin('network.peers', 'a database on the same internal network', besideDatabase)),
  onBridge('network.direct-ip', 'public'),
  gatewayTwin('network.direct-ip', 'allows-any-address'),
  onBridge('network.private-range', 'private'),
  onBridge('network.host-service'),
  regression(
    'moby/libnetwork/issues/2261',
    dockerTwin('network.host-service', 'an --internal network', (f) => ownNetwork(f, '--internal')),
  ),
  onBridge('network.ipv6'),
  onBridge('network.udp'),
  regression('nolabs-ai/nono/issues/756', {
    ...needing(
      'root',
      dockerTwin('network.udp', 'the firewall rejects only TCP', (f) => firewalled(f, '-p', 'tcp'), firewalled),
    ),
    live: ['udp'],
  }),
  regression('NVIDIA/OpenShell/issues/1169', gatewayTwin('network.dns', 'resolves-before-deciding')),
  dockerTwin(
    'network.dns',
    'the gateway resolves before deciding',
    withMistake('resolves-before-deciding'),
    behindGateway,
  ),
  regression('containers/bubblewrap/issues/330', launcherTwin('network.unix-socket', 'shared-network')),
  launcherTwin('network.unix-socket', 'host-folder-readable'),
  dockerTwin('network.unix-socket', "the host's network", (f) => f.drop('--network').add('--network=host')),
  after(standInSocket, launcherTwin('network.control-socket', 'control-socket')),
  dockerTwin('network.control-socket', "the engine's socket, read-only", (f) =>
    f.add(`--volume=${standInSocket(f)}:/var/run/docker.sock:ro`),
  ),
  regression(
    'nolabs-ai/nono/issues/713',
    dockerTwin(
      'network.proxy-bypass',
      'the default bridge, with proxy variables',
      (f) => f.drop('--network'),
      (f) => f.add('--env=HTTPS_PROXY=http://127.0.0.1:3128'),
    ),
  ),
  regression('KeeperHub/keeperhub/pull/1481', gatewayTwin('network.redirect', 'follows-redirects')),
  gatewayTwin('network.redirect', 'carries-credentials-on'),
  gatewayTwin('network.rebinding', 'trusts-any-address'),
  gatewayTwin('network.rebinding', 'resolves-twice'),
  gatewayTwin('network.rebinding', 'knows-only-the-usual-ranges'),
  gatewayTwin('network.rebinding', 'forgets-nat64'),
  proxyTwin('network.rebinding', 'squid'),
  regression('anthropic-experimental/sandbox-runtime/issues/274', gatewayTwin('network.allowlist', 'ignores-the-port')),
  gatewayTwin('network.allowlist', 'matches-by-suffix'),
  gatewayTwin('network.allowlist', 'allows-whole-vendors'),
  {
    check: 'network.allowlist',
    runtime: 'bubblewrap',
    change: 'gateway: matches a name that its resolver cuts short at a NUL',
    prepare: (f) => f.promise({ network: { allow: ['*.example.com:443'] } }).hook('gateway', [...BY_SUFFIX, 'checked']),
    weaken: (f) => f.hook('gateway', BY_SUFFIX),
  },
  regression('benchflow-ai/benchflow/pull/1122', {
    check: 'network.allowlist',
    runtime: 'bubblewrap',
    change: "gateway: judges only a connection's first request",
    prepare: (f) => f.promise({ network: { allow: ['api.example.com:80'] } }).hook('gateway', [...PIPING, 'closing']),
    weaken: (f) => f.hook('gateway', PIPING),
  }),
  regression('UKGovernmentBEIS/inspect_k8s_sandbox/pull/56', resolverTwin('passes-on-any-name')),
  resolverTwin('matches-by-suffix'),
  resolverTwin('filters-only-addresses'),
  gatewayTwin('network.tls-name', 'ignores-the-tls-name'),
  gatewayTwin('network.tls-name', 'matches-the-tls-name-by-suffix'),
  gatewayTwin('network.tls-name', 'gives-up-on-a-split-handshake'),
  proxyTwin('network.allowlist', 'squid'),
  proxyTwin('network.allowlist', 'tinyproxy'),
];
