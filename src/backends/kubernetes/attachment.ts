// A pod's place on the cluster's network: the pods beside it, and the ports that its policies open.
import { at, type Json, listOf, textOf } from '../../base/json.ts';
import { type Ports, portsIn } from '../../contract/ports.ts';
import type { Attachment, Opening, Peer } from '../attachment.ts';
import type { Kubectl } from './kubectl.ts';
import { type Pod, type PodSpec, RUN_LABEL } from './objects.ts';

const NAMING_LABELS = ['app.kubernetes.io/name', 'app', 'k8s-app'];

export const portsOfPod = ({ containers }: PodSpec): Json[] => containers.flatMap((one) => listOf(at(one, 'ports')));

const asPorts = (number: Json, port: Json): Ports[] => portsIn([`${number}/${at(port, 'protocol') ?? 'tcp'}`]);
const numbered = (ports: Json[]): Ports[] => ports.flatMap((port) => asPorts(at(port, 'containerPort'), port));

/** A rule lets somebody in, even if it is not our visitor. One without ports opens them all. */
function openedBy(policy: Json, declared: Json[]): Opening[] {
  const types = listOf(at(policy, 'policyTypes'));
  const rules = types.length === 0 || types.includes('Ingress') ? listOf(at(policy, 'ingress')) : [];
  const ports = rules.flatMap((rule) => {
    const entries = listOf(at(rule, 'ports'));
    return (entries.length > 0 ? entries : [{ protocol: 'tcp' }, { protocol: 'udp' }]).flatMap((entry) => {
      const [port, end] = [at(entry, 'port'), at(entry, 'endPort')];
      if (typeof port === 'string') return numbered(declared.filter((one) => at(one, 'name') === port));
      return asPorts(port === null ? '1-65535' : `${port}-${end ?? port}`, entry);
    });
  });
  return ports.map((one) => ({
    ...one,
    address: '0.0.0.0',
    by: `is opened by the NetworkPolicy ${at(policy, 'name')}`,
  }));
}

/** Only on the pod's own node are both sides' policies in force before a packet leaves it. */
async function podsOn(kubectl: Kubectl, node: string, ...scope: string[]): Promise<Peer[]> {
  const pods = await kubectl.list<Pod>('pods', ...scope, `--field-selector=spec.nodeName=${node}`);
  return pods
    .filter(
      ({ metadata, spec, status }) => status?.phase === 'Running' && !spec.hostNetwork && !metadata.labels?.[RUN_LABEL],
    )
    .map(({ metadata: { name = '', namespace, labels }, spec, status }) => {
      const names = [name, ...NAMING_LABELS.flatMap((label) => labels?.[label] ?? [])];
      return {
        names: [...names.map((one) => `${namespace}/${one}`), ...names],
        addresses: status?.podIPs?.map(({ ip }) => textOf(ip)) ?? [],
        ports: numbered(portsOfPod(spec)),
      };
    });
}

/** `declared` are the ports of production's containers. */
export function attachmentOf(kubectl: Kubectl, node: string, policies: Json, declared: Json[]): Attachment {
  return {
    internal: false,
    isolating: false,
    routed: true,
    resolvers: [],
    upstreams: [],
    openings: listOf(policies).flatMap((policy) => openedBy(policy, declared)),
    ports: numbered(declared),
    peers: () =>
      podsOn(kubectl, node, '--all-namespaces').then(
        (found) => ({ found, all: true }),
        async () => ({ found: await podsOn(kubectl, node).catch(() => []), all: false }),
      ),
  };
}
