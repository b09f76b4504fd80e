// Takes out what would make a name server or a reverse proxy send production's traffic to a probe's container.
import type { EngineCommand, EngineFlag } from './command-line.ts';

export const SEVERAL = 'several containers run at once';
export const TRAFFIC = "a test must not receive production's traffic";

/** Those of Traefik and of caddy-docker-proxy. */
const ROUTING_LABEL = /^(traefik\.|caddy(_\d+)?([.=]|$))/;
/** Those of nginx-proxy. */
const ROUTING_VARIABLE = /^VIRTUAL_HOST(_MULTIPORTS)?(?==|$)/;
const NAMELESS_NETWORK = /^(none|host|bridge|default|private|slirp4netns|pasta|ns|container)(:|$)/;
const FIXED_ADDRESS = /^(ip6?|mac|mac-address|link-local-ip)=/;

/** Docker writes `name=NET,alias=web`, and Podman `NET:alias=web`. */
function withoutNames(network: string, changes: string[]): string {
  const [, head = '', options = ''] = /^([^:=,]+:)?(.*)$/s.exec(network) ?? [];
  const kept = options.split(',').filter((option) => {
    const reason = option.startsWith('alias=') ? TRAFFIC : FIXED_ADDRESS.test(option) && SEVERAL;
    if (reason) changes.push(`removed ${option.split('=')[0]} from --network: ${reason}`);
    return !reason;
  });
  return kept.length > 0 ? head + kept.join(',') : head.slice(0, -1);
}

/** The flags of a `run`. Each difference is added to `changes`. */
export function unrouted({ flags, compose }: EngineCommand, changes: string[]): EngineFlag[] {
  const onNamedNetwork = flags.some(({ name, value }) => name === 'network' && !NAMELESS_NETWORK.test(value ?? ''));
  const kept = flags.flatMap(({ name, value }): EngineFlag[] => {
    if (value === null) return [{ name, value }];
    if (name === 'network') return [{ name, value: withoutNames(value, changes) }];
    const variable = name === 'env' && ROUTING_VARIABLE.exec(value)?.[0];
    if (variable) {
      changes.push(`emptied ${variable}: ${TRAFFIC}`);
      return [{ name, value: `${variable}=` }];
    }
    // Such a network's name server answers for the host name too.
    const routes = (name === 'hostname' && onNamedNetwork) || (name === 'label' && ROUTING_LABEL.test(value));
    if (routes) changes.push(`removed --${name}${name === 'label' ? ` ${value.split('=')[0]}` : ''}: ${TRAFFIC}`);
    return routes ? [] : [{ name, value }];
  });
  if (!compose) return kept;
  // A service's own labels cannot be taken away, only overridden.
  changes.push(`added the label traefik.enable=false: ${TRAFFIC}`);
  return [...kept, { name: 'label', value: 'traefik.enable=false' }];
}
