// The ports that the policies of Calico, Cilium and a cluster's administrator open to chosen sources. No visitor of ours
// is such a source, so they are read.
import { at, type Json, listOf, textOf } from '../../base/json.ts';
import { portsIn } from '../../contract/ports.ts';
import type { Opening } from '../attachment.ts';
import type { Kubectl } from './kubectl.ts';
import type { Labels } from './objects.ts';
import { type Selector, selects } from './selection.ts';

interface Reading {
  /** Null if that depends on more than the pod's labels, or on a selector that is not understood. */
  applies: boolean | null;
  /** As `contract.network.listen` writes them. */
  ports: string[];
}

const EVERY_PORT = '1-65535';

/** A port that is given by its name may be any. */
function spelt(first: Json, last: Json, protocol: Json): string[] {
  const range = /^[1-9]\d*(:\d+)?$/.test(textOf(first)) ? textOf(first).replace(':', '-') : null;
  const protocols = ['tcp', 'udp'].filter((one) => [one, 'any', ''].includes(textOf(protocol ?? '').toLowerCase()));
  return protocols.map((one) => `${range === null ? EVERY_PORT : last ? `${range}-${last}` : range}/${one}`);
}

const orEvery = (ports: Json[]): Json[] => (ports.length > 0 ? ports : [null]);

const allowing = (spec: Json): Json[] =>
  listOf(at(spec, 'ingress')).filter((rule) => /^(Allow|Accept)$/.test(textOf(at(rule, 'action'))));

function calicoSelects(selector: string, labels: Labels): boolean | null {
  const terms = selector.split('&&').map((term) => {
    const [, key = '', test, value] = /^\s*([\w./-]+) *([=!])= *['"]([^'"]*)['"]\s*$/.exec(term) ?? [];
    if (test && !key.includes('projectcalico.org/')) return (labels[key] === value) === (test === '=');
    return /^\s*(all\(\))?\s*$/.test(term) || null;
  });
  if (selector.includes('||')) return null;
  return terms.includes(false) ? false : terms.every(Boolean) || null;
}

const calico = (spec: Json, labels: Labels): Reading => ({
  applies:
    calicoSelects(textOf(at(spec, 'selector') ?? ''), labels) &&
    (at(spec, 'namespaceSelector') || at(spec, 'serviceAccountSelector') ? null : true),
  ports: allowing(spec).flatMap((rule) =>
    orEvery(listOf(at(rule, 'destination', 'ports'))).flatMap((port) => spelt(port, null, at(rule, 'protocol'))),
  ),
});

function admin(spec: Json, labels: Labels): Reading {
  const subject = at(spec, 'subject');
  const spaces = at(subject, 'namespaces') ?? at(subject, 'pods', 'namespaceSelector');
  const ports = allowing(spec).flatMap((rule) =>
    orEvery(listOf(at(rule, 'ports'))).flatMap((entry) => {
      const one = at(entry, 'portNumber') ?? at(entry, 'portRange');
      return spelt(at(one, 'port') ?? at(one, 'start'), at(one, 'end'), at(one, 'protocol'));
    }),
  );
  const isSelected = selects((at(subject, 'pods', 'podSelector') ?? {}) as Selector, labels);
  return { applies: isSelected && (textOf(spaces) === '{}' || null), ports };
}

function cilium(spec: Json, labels: Labels): Reading {
  const selector = at(spec, 'endpointSelector');
  const ports = listOf(at(spec, 'ingress'))
    .filter((rule) => textOf(rule) !== '{}')
    .flatMap((rule) => orEvery(listOf(at(rule, 'toPorts')).flatMap((one) => listOf(at(one, 'ports')))))
    .flatMap((one) => spelt(at(one, 'port'), at(one, 'endPort'), at(one, 'protocol')));
  // Cilium adds labels of its own to a pod's, and may put a source before each key.
  const isPlain = !/"\w+:|"io\.(kubernetes|cilium)\./.test(textOf(selector));
  return { applies: selector !== null && (isPlain ? selects(selector as Selector, labels) : null), ports };
}

const READERS: [kind: RegExp, read: (spec: Json, labels: Labels) => Reading][] = [
  [/^(global)?networkpolicies\.crd\.projectcalico\.org$/, calico],
  [/^\w+networkpolicies\.policy\.networking\.k8s\.io$/, admin],
  [/^cilium(clusterwide)?networkpolicies\.cilium\.io$/, cilium],
];

export async function openedByOtherPolicies(
  kubectl: Pick<Kubectl, 'text' | 'list'>,
  labels: Labels,
): Promise<{ openings: Opening[]; unknown: string[] }> {
  const listing = await kubectl.text(['api-resources', '--output=name']).catch(() => null);
  const found = {
    openings: [] as Opening[],
    unknown: listing === null ? ['kinds of policy that could not be listed'] : [],
  };
  for (const kind of listing?.split('\n') ?? []) {
    const read = READERS.find(([pattern]) => pattern.test(kind))?.[1];
    const policies = read ? await kubectl.list<Json>(kind).catch(() => null) : [];
    if (!policies) found.unknown.push(`${kind} (which you may not list)`);
    for (const policy of policies ?? []) {
      const name = `${at(policy, 'kind')} ${at(policy, 'metadata', 'name')}`;
      for (const spec of [at(policy, 'spec'), ...listOf(at(policy, 'specs'))]) {
        const { applies, ports } = read?.(spec, labels) ?? { applies: false, ports: [] };
        const openings = portsIn(ports).map((one) => ({ ...one, address: '0.0.0.0', by: `is opened by the ${name}` }));
        if (applies) found.openings.push(...openings);
        if (applies === null && ports.length > 0) found.unknown.push(`the ${name}`);
      }
    }
  }
  return found;
}
