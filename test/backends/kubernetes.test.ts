// One cluster serves every test that needs one. sandproof always has only the rights in fixtures/kubernetes.
import { execaSync } from 'execa';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { deadEndCount } from '../host/index.ts';
import { Cluster } from '../kubernetes/cluster.ts';
import { tryFleets } from '../kubernetes/fleets.ts';
import { tryLimits } from '../kubernetes/limits.ts';
import { tryBesideProduction } from '../kubernetes/production.ts';
import {
  applying,
  type Edit,
  mounting,
  NODES,
  onFirstNode,
  recipe,
  setting,
  withUsualImage,
} from '../kubernetes/recipe.ts';
import { tryRefusals } from '../kubernetes/refusals.ts';
import { LONG } from '../support/long.ts';
import { inventory } from '../support/sandproof.ts';
import { tryBackend } from './subject.ts';

const KERNEL = ['vm.overcommit_memory', 'vm.panic_on_oom', 'kernel.panic', 'kernel.panic_on_oops', 'kernel.keys'];
const stock = () => ({
  ...inventory('/run', '/var/lib', '/var/log'),
  packets: deadEndCount(),
  kernel: execaSync('sysctl', KERNEL).stdout,
  links: execaSync`ip -brief link`.stdout,
  rules: execaSync`iptables --list-rules`.stdout,
  groups: execaSync`find /sys/fs/cgroup -name cluster-*`.stdout,
});

const cluster = new Cluster();
let before: ReturnType<typeof stock>;
beforeAll(async () => {
  before = stock();
  await cluster.start(NODES);
});
afterEach(async () => expect(await cluster.ours()).toBe(''));
afterAll(async () => {
  await cluster.stop();
  expect(stock()).toEqual(before);
});

const pod = (edit: Edit, namespace?: string) => () => ({
  ...applying(cluster, recipe(onFirstNode, withUsualImage, edit), namespace),
  live: true,
});
const asItIs = setting({});
const TOKEN = { projected: { sources: [{ serviceAccountToken: { path: 'vault' } }] } };

const weakened = [
  ['filesystem.host-read', "the node's /tmp as a hostPath", pod(mounting('/host', { hostPath: { path: '/tmp' } }))],
  ['network.control-socket', 'the token mounted', pod(setting({ automountServiceAccountToken: true }))],
  ['network.metadata', 'a NetworkPolicy that is enforced late', pod(asItIs, 'late')],
] as const;
const further = [
  ['identity.host-processes', 'hostPID', pod(setting({ hostPID: true }))],
  ['identity.host-processes', 'hostIPC', pod(setting({ hostIPC: true }))],
  ['network.host-service', 'hostNetwork', pod(setting({ hostNetwork: true }))],
  ['network.host-service', 'a NetworkPolicy that is not enforced', pod(asItIs, 'unenforced')],
  ['tenancy.concurrent', 'a NetworkPolicy that is not enforced', pod(asItIs, 'unenforced')],
  ['network.control-socket', 'a projected token', pod(mounting('/tokens', TOKEN))],
] as const;

tryBackend({
  name: 'Kubernetes',
  hardened: pod(asItIs),
  weakened: [...weakened, ...(LONG ? further : [])].map(([check, change, configuration]) => ({
    check,
    change,
    configuration,
  })),
  decidesTheNine: true,
});
tryBesideProduction(cluster);
tryRefusals(cluster);
tryFleets(cluster);
tryLimits(cluster);
