// One cluster serves every test that needs one. sandproof always has only the rights in fixtures/kubernetes.
import { execaSync } from 'execa';
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest';
import { deadEndCount } from '../host/index.ts';
import { Cluster } from '../kubernetes/cluster.ts';
import { tryCronJob } from '../kubernetes/cronjob.ts';
import { tryFleets } from '../kubernetes/fleets.ts';
import { tryHardening } from '../kubernetes/hardening.ts';
import { PAUSE_IMAGE } from '../kubernetes/images.ts';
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
import { EGRESS } from '../network/support.ts';
import { inventory } from '../support/sandproof.ts';
import { runPortable, tryBackend } from './subject.ts';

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
  intercept: true,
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
  weakened: [...weakened, ...further].map(([check, change, configuration]) => ({
    check,
    change,
    configuration,
  })),
  decidesEssentials: true,
});
test('an unenforced NetworkPolicy fails every way in and out, and an enforced one leaves nothing undecided', async () => {
  const containers = [{ name: 'db', image: PAUSE_IMAGE, imagePullPolicy: 'Never', ports: [{ containerPort: 5432 }] }];
  const spec = {
    containers,
    nodeSelector: { 'kubernetes.io/hostname': NODES[0].name },
    terminationGracePeriodSeconds: 0,
  };
  await cluster.admin('create -n unenforced -f -', { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'db' }, spec });
  onTestFinished(async () => void (await cluster.admin('delete -n unenforced pod/db')));
  await cluster.admin('wait -n unenforced pod/db --for=condition=Ready --timeout=60s');
  const only = [...EGRESS, 'network.inbound', 'network.peers'];
  const open = await runPortable(pod(asItIs, 'unenforced')(), ['--only', only.join()]);
  expect(open.ids('fail'), open.troubles().join('\n')).toEqual(only);
  const closed = await runPortable(pod(asItIs)(), ['--only', only.join()]);
  expect(closed.ids('pass'), closed.troubles().join('\n')).toEqual(only);
  expect(closed.check('network.peers').basis).toBe('host');
});
tryBesideProduction(cluster);
tryRefusals(cluster);
tryFleets(cluster);
tryLimits(cluster);
tryHardening(cluster);
tryCronJob(cluster);
