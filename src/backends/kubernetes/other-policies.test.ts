import { expect, test } from 'vitest';
import { openedByOtherPolicies } from './other-policies.ts';

const CALICO = 'networkpolicies.crd.projectcalico.org';
const ADMIN = 'adminnetworkpolicies.policy.networking.k8s.io';
const CILIUM = 'ciliumnetworkpolicies.cilium.io';

async function read(kind, spec) {
  const kubectl = {
    text: async () => `pods\n${kind}`,
    list: async () =>
      spec ? [{ kind: 'Policy', metadata: { name: 'p' }, spec }] : Promise.reject(new Error('(Forbidden)')),
  };
  const { openings, unknown } = await openedByOtherPolicies(kubectl, { app: 'runner' });
  return [...openings.map((one) => `${one.first}-${one.last}/${one.protocol}`), ...unknown];
}

const allow = {
  action: 'Allow',
  protocol: 'TCP',
  source: { nets: ['10.9.0.0/16'] },
  destination: { ports: [80, '90:99'] },
};
const toPort = { action: 'Allow', ports: [{ portNumber: { protocol: 'TCP', port: 80 } }] };
const ours = { matchLabels: { app: 'runner' } };

test.each([
  [CALICO, { selector: "app == 'runner'", ingress: [allow] }, ['80-80/tcp', '90-99/tcp']],
  [CALICO, { selector: 'all()', ingress: [{ action: 'Allow' }] }, ['1-65535/tcp', '1-65535/udp']],
  [CALICO, { selector: "app == 'web' && has(tier)", ingress: [allow] }, []],
  [CALICO, { selector: "app == 'web' || has(tier)", ingress: [allow] }, ['the Policy p']],
  [CALICO, { ingress: [{ ...allow, action: 'Deny' }] }, []],
  [CALICO, null, [`${CALICO} (which you may not list)`]],
  [ADMIN, { subject: { namespaces: {} }, ingress: [toPort] }, ['80-80/tcp']],
  [ADMIN, { subject: { namespaces: { matchLabels: { team: 'a' } } }, ingress: [toPort] }, ['the Policy p']],
  [
    ADMIN,
    { subject: { pods: { namespaceSelector: {}, podSelector: { matchLabels: { app: 'web' } } } }, ingress: [toPort] },
    [],
  ],
  [
    CILIUM,
    { endpointSelector: ours, ingress: [{ toPorts: [{ ports: [{ port: '53', protocol: 'UDP' }] }] }] },
    ['53-53/udp'],
  ],
  [CILIUM, { endpointSelector: ours, ingress: [{}] }, []],
])('%s with %j', async (kind, spec, expected) => {
  expect(await read(kind, spec)).toEqual(expected);
});
