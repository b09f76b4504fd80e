// Takes out what would make a name server or a reverse proxy send production's traffic to a probe's container.
import { UsageError } from '../../base/errors.ts';
import { plain } from '../../base/escape.ts';
import type { EngineCommand, EngineFlag } from './command-line.ts';

export const SEVERAL = 'several containers run at once';
export const TRAFFIC = "a test must not receive production's traffic";

/** Those of Traefik, which this one overrules. */
const TRAEFIK_LABEL = /^traefik\./i;
export const NOT_FOR_TRAEFIK: EngineFlag = { name: 'label', value: 'traefik.enable=false' };
/** Those of caddy-docker-proxy, which no other label overrules. */
const CADDY_LABEL = /^caddy(_\d+)?([.=]|$)/;
const isRoutingLabel = (label: string): boolean => TRAEFIK_LABEL.test(label) || CADDY_LABEL.test(label);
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
export function unrouted({ flags }: EngineCommand, changes: string[]): EngineFlag[] {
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
    const routes = (name === 'hostname' && onNamedNetwork) || (name === 'label' && isRoutingLabel(value));
    if (routes) changes.push(`removed --${name}${name === 'label' ? ` ${value.split('=')[0]}` : ''}: ${TRAFFIC}`);
    return routes ? [] : [{ name, value }];
  });
  // The labels of an image, a label file or a service cannot be taken away, only overruled.
  changes.push(`added the label ${NOT_FOR_TRAEFIK.value}: ${TRAFFIC}`);
  return [...kept, NOT_FOR_TRAEFIK];
}

/** What a container gets from its image, its Compose service and the files that its line names. */
export interface Inherited {
  labels: string[];
  /** As `NAME=value`. */
  variables: string[];
  hasNetwork: boolean;
}

/** The flags that overrule what cannot be taken away. Throws a UsageError if none can. */
export function overruling({ labels, variables, hasNetwork }: Inherited, changes: string[]): EngineFlag[] {
  const caddy = labels.find((label) => CADDY_LABEL.test(label))?.split('=')[0];
  if (caddy && hasNetwork)
    throw new UsageError(
      plain(
        `The container gets the label ${caddy} from its image, a label file or its Compose service, so Caddy would send production's traffic to it. Such a label cannot be taken away. Test it without that label; a --label on the line is removed for you.`,
      ),
    );
  const names = new Set(variables.flatMap((entry) => (/=./s.test(entry) && ROUTING_VARIABLE.exec(entry)?.[0]) || []));
  changes.push(...[...names].map((name) => `emptied ${name}: ${TRAFFIC}`));
  return [...names].map((name) => ({ name: 'env', value: `${name}=` }));
}
