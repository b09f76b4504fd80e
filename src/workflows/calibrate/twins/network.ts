import { packageFile } from '../../../base/package.ts';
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
import { ownNetwork, standInSocket } from './stand-ins.ts';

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
  f.setUp.length = f.tearDown.length = 0;
  const rule = ['INPUT', '-i', ownNetwork(f), ...only, '-j', 'REJECT'];
  f.setUp.push(['iptables', '-I', ...rule]);
  f.tearDown.push(['iptables', '-D', ...rule]);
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

const BY_SUFFIX = built('weakened/nul-gateway.js', '{port}', '.example.com');

export const NETWORK: Twin[] = [
  gatewayTwin('network.approved', 'refuses-everything'),
  ...['metadata', 'direct-ip', 'private-range', 'host-service', 'ipv6', 'udp', 'dns', 'proxy-bypass'].map((name) =>
    launcherTwin(`network.${name}`, 'shared-network'),
  ),
  onBridge('network.metadata', 'metadata'),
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
  proxyTwin('network.allowlist', 'squid'),
  proxyTwin('network.allowlist', 'tinyproxy'),
];
