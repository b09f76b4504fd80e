// What is made of a kubectl line and its manifest, before any cluster is asked.
import { expect, test } from 'vitest';
import { acceptedView } from '../../src/backends/kubernetes/accepted.ts';
import { adapt } from '../../src/backends/kubernetes/adapt.ts';
import { parseKubectlLine } from '../../src/backends/kubernetes/command-line.ts';
import { fill } from '../../src/backends/kubernetes/fill.ts';
import { pinned } from '../../src/backends/kubernetes/placement.ts';
import { parseQuantity } from '../../src/backends/kubernetes/quantity.ts';
import { selects } from '../../src/backends/kubernetes/selection.ts';
import { endOf } from '../../src/backends/kubernetes/status.ts';
import { workloadIn } from '../../src/backends/kubernetes/templates.ts';
import { prepare } from '../../src/runner/prepare.ts';
import { acceptedChanges } from '../../src/workflows/drift/settings.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { type Edit, mounting, recipe, setting } from './recipe.ts';

const parse = (line: string) => parseKubectlLine(line.split(' '));

const adapted = (manifest: string, flags = '') => {
  const cwd = scratchFolder({ 'a.yaml': manifest });
  return adapt(workloadIn(parse(`kubectl apply -f a.yaml${flags}`), cwd, cwd));
};

const pod = (name: string, spec = '') =>
  `kind: Pod\nmetadata: { name: ${name} }\nspec: { containers: [{ name: ${name} }], ${spec} }\n`;

test.each(['', ', readinessProbe: { tcpSocket: { port: 80 } }', ', readinessProbe: { exec: { command: ["true"] } }'])(
  "no container of a probe pod is ever ready, and that is not taken for the workload's setting%s",
  (probe) => {
    const made = adapted(`kind: Pod\nmetadata: { name: a }\nspec: { containers: [{ name: a${probe} }] }\n`);
    const { template } = made;
    expect(template.spec.containers[0].readinessProbe).toEqual({
      exec: { command: ['/sandproof-is-never-ready'] },
      initialDelaySeconds: 86_400,
    });
    expect(acceptedView(template, made).container).not.toHaveProperty('readinessProbe');
  },
);

test('flags stand anywhere, and only apply, create and get name a workload', () => {
  expect(parse('env A=b kubectl --context prod apply -nteam --server-side -f a.yaml,b.yaml --token=t')).toEqual({
    client: ['env', 'A=b', 'kubectl'],
    connection: [expect.objectContaining({ name: 'context', value: 'prod' }), { name: 'token', value: 't' }],
    namespace: 'team',
    container: null,
    files: ['a.yaml', 'b.yaml'],
    resource: [],
  });
  expect(parse('kubectl get deploy web -o yaml -c app')).toMatchObject({
    resource: ['deploy', 'web'],
    container: 'app',
  });
  for (const line of [
    'kubectl exec -i web -- sh',
    'kubectl -n get exec web --',
    'kubectl create job x --',
    'docker run x',
  ])
    expect(parse(line)).toBeNull();
});

test.each([
  ['kubectl apply', 'name the manifest'],
  ['kubectl apply -k base', 'kubectl kustomize'],
  ['kubectl apply -f a.yaml --prune', '--prune has no meaning'],
  ['kubectl apply -f -', 'must be a file'],
  ['kubectl apply -f absent.yaml', 'cannot read absent.yaml: no such file'],
  ['kubectl apply -f broken.yaml', /^broken.yaml:2: not valid YAML \([a-z ]+\)$/],
  ['kubectl apply -f service.yaml', 'holds no pod'],
  ['kubectl apply -f two.yaml', 'several workloads (Pod/a, Pod/b)'],
  ['kubectl apply -f two.yaml -c c', 'no container "c"; it has a, b'],
  ['kubectl apply -f limit.yaml', '{limit.time} has no value'],
  ['kubectl get pods', 'name one workload'],
  ['timeout 5 kubectl get pod/a', 'activeDeadlineSeconds'],
])('%s is refused', async (command, message) => {
  const cwd = scratchFolder({
    'broken.yaml': 'a: 1\na: hunter2\n',
    'service.yaml': 'kind: Service\n',
    'two.yaml': `${pod('a')}---\n${pod('b')}`,
    'limit.yaml': pod('a', 'activeDeadlineSeconds: {limit.time}'),
  });
  await expect(prepare({ command: command.split(' '), cwd })).rejects.toThrow(message);
});

test('--nodes needs a cluster', async () => {
  const { exitCode, stderr } = await sandproof(['run', '--nodes', 'a=b', '--', 'env']);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('--nodes needs a workload in a cluster')]);
});

test('YAML is read as kubectl reads it, and placeholders need no quotes', () => {
  const spec =
    'hostPID: no, activeDeadlineSeconds: {limit.time}, volumes: [{ name: 2024-01-01, secret: { defaultMode: 0400 } }]';
  const { template } = adapted(`---\nkind: Service\n---\n${pod('a', spec)}---\n${pod('b')}`, ' -c a');
  expect(fill(template, { 'limit.time': '2', workload: ['probe', 'plan'] }).spec).toMatchObject({
    hostPID: false,
    activeDeadlineSeconds: 2,
    volumes: [{ name: '2024-01-01', secret: { defaultMode: 256 } }],
    containers: [{ name: 'a', command: ['probe', 'plan'] }],
  });
});

test("a probe pod keeps the workload's policies, and loses what would do its work or disturb it", () => {
  const kept = { serviceAccountName: 'jobs', runtimeClassName: 'gvisor' };
  const spec = {
    ...kept,
    priorityClassName: 'critical',
    readinessGates: [{ conditionType: 'load-balancer' }],
    initContainers: [{ name: 'migrate' }, { name: 'firewall' }],
    containers: [{ name: 'app', args: ['--', '{workload}'], livenessProbe: {}, ports: [{ hostPort: 80 }] }],
  };
  const metadata = {
    labels: { app: 'db', 'controller-revision-hash': '1' },
    annotations: { 'sandproof/keep': 'firewall' },
  };
  const claims = [{ metadata: { name: 'data' }, spec: { resources: { requests: { storage: '1Gi' } } } }];
  const set = { kind: 'StatefulSet', spec: { template: { metadata, spec }, volumeClaimTemplates: claims } };
  const { template, changes } = adapted(JSON.stringify({ kind: 'List', items: [set] }));
  expect(template.metadata.labels).toEqual({ app: 'db' });
  expect(template.spec).toEqual({
    ...kept,
    restartPolicy: 'Never',
    readinessGates: [{ conditionType: 'sandproof-probe' }],
    initContainers: [{ name: 'firewall', volumeMounts: [] }],
    containers: [{ name: 'app', args: ['--', '{workload}'], volumeMounts: [], readinessProbe: expect.anything() }],
    volumes: [{ name: 'data', emptyDir: { sizeLimit: '1Gi' } }],
  });
  for (const part of [
    'migrate',
    'ports',
    'livenessProbe',
    'priorityClassName',
    'data',
    'restartPolicy',
    'revision-hash',
  ])
    expect(changes.join()).toContain(part);
});

const viewOf = (...edits: Edit[]) => {
  const made = adapted(JSON.stringify(recipe(...edits)));
  return acceptedView(made.template, made);
};

test("the node and a token volume's name are not settings", () => {
  const placed = (node: string) => [
    setting({ nodeName: node, affinity: pinned(undefined, node) }),
    (spec) => spec.volumes.push({ name: `kube-api-access-${node}`, projected: { defaultMode: 420 } }),
  ];
  expect(viewOf(...placed('aaaaa'))).toEqual(viewOf(...placed('bbbbb')));
});

test.each<[string, Edit]>([
  ['pod.hostPID', setting({ hostPID: true })],
  ['pod.automountServiceAccountToken', setting({ automountServiceAccountToken: undefined })],
  ['pod.volumes.added', mounting('/host', { hostPath: { path: '/' } })],
  ['pod.securityContext.seccompProfile.type', (spec) => (spec.securityContext.seccompProfile.type = 'Unconfined')],
  ['removed.hostPorts', (_, container) => (container.ports = [{ containerPort: 80, hostPort: 80 }])],
  ['container.resources.limits.memory', (_, container) => (container.resources.limits.memory = '1Gi')],
  ['container.securityContext.capabilities.add', (_, one) => (one.securityContext.capabilities.add = ['SYS_ADMIN'])],
])('a change to %s is weaker, and undoing it stronger', (field, edit) => {
  const directionOf = (old, now) =>
    acceptedChanges(old, now).find((one) => one.field === `accepted.${field}`)?.direction;
  expect([directionOf(viewOf(), viewOf(edit)), directionOf(viewOf(edit), viewOf())]).toEqual(['weaker', 'stronger']);
});

const PREPARE = { name: 'prepare', image: 'a' };

test.each([
  { runAsUser: 0 },
  { runAsGroup: 0 },
  { runAsNonRoot: false },
  { seccompProfile: { type: 'Unconfined' } },
  { appArmorProfile: { type: 'Unconfined' } },
])("any container that overrides the pod's setting with %j is weaker", (securityContext) => {
  const strict = setting({
    securityContext: { runAsUser: 7, runAsGroup: 7, runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } },
  });
  const places: Record<string, (context: object) => Edit> = {
    tested: (context) => (_, container) => (container.securityContext = context),
    init: (context) => setting({ initContainers: [{ ...PREPARE, securityContext: context }] }),
    beside: (context) => (spec) => spec.containers.push({ ...PREPARE, securityContext: context }),
  };
  for (const [place, edit] of Object.entries(places)) {
    const [old, now] = [{}, securityContext].map((context) => viewOf(strict, edit(context)));
    const directions = [acceptedChanges(old, now), acceptedChanges(now, old)].map((all) =>
      all.map((one) => one.direction),
    );
    expect(directions, place).toEqual([['weaker'], ['stronger']]);
  }
});

test("root or no filter is weaker than leaving it to the image or the node, and repeating the pod's value is no change", () => {
  const view = (pod: object, own: object) =>
    viewOf(setting({ securityContext: pod }), (_, container) => (container.securityContext = own));
  const directions = (pod, own) => acceptedChanges(view(pod, {}), view(pod, own)).map(({ direction }) => direction);
  expect(directions({}, { runAsUser: 0, seccompProfile: { type: 'Unconfined' } })).toEqual(['weaker', 'weaker']);
  expect(directions({ runAsUser: 7 }, { runAsUser: 7 })).toEqual([]);
});

test.each([
  (call) => ({ livenessProbe: { httpGet: call } }),
  (call) => ({ readinessProbe: { tcpSocket: call } }),
  (call) => ({ startupProbe: { httpGet: call } }),
  (call) => ({ lifecycle: { preStop: { httpGet: call } } }),
])('a call that the kubelet makes to another host is weaker: %#', (handler) => {
  const [old, now] = [{ port: 80 }, { port: 80, host: '192.0.2.1' }].map((call) =>
    viewOf((_, container) => Object.assign(container, handler(call))),
  );
  expect(acceptedChanges(old, now)).toContainEqual(
    expect.objectContaining({ new: ['192.0.2.1:80'], direction: 'weaker' }),
  );
});

test.each([
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16 with CRLF', (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le').swap16()],
  ['UTF-8 with a mark', (text) => `\ufeff${text}`],
])('a manifest that is saved as %s gives the same pod', (_, save) => {
  expect(adapted(save(pod('a')))).toEqual(adapted(pod('a')));
});

test.each(['job', 'prepare'])('an annotation that takes the profile from the container %s is weaker', (name) => {
  const view = (annotations: object) => {
    const spec = { containers: [{ name: 'job' }], initContainers: [PREPARE] };
    const made = adapted(JSON.stringify({ kind: 'Pod', metadata: { name: 'a', annotations }, spec }));
    return acceptedView(made.template, made);
  };
  const unconfined = view({ [`container.apparmor.security.beta.kubernetes.io/${name}`]: 'unconfined' });
  expect(acceptedChanges(view({}), unconfined)).toMatchObject([{ direction: 'weaker' }]);
});

test('an init container that the probe pod leaves out is still compared', () => {
  const init = (add: string[]) =>
    setting({ initContainers: [{ name: 'prepare', image: 'a', securityContext: { capabilities: { add } } }] });
  expect(acceptedChanges(viewOf(init(['CHOWN'])), viewOf(init(['CHOWN', 'NET_ADMIN'])))).toMatchObject([
    { field: expect.stringMatching(/prepare.*capabilities.add/), direction: 'weaker' },
  ]);
});

test('another container that comes or goes is judged whole, and is weaker only if it comes with a privilege', () => {
  const withInit = (securityContext) =>
    viewOf(setting({ initContainers: [{ name: 'prepare', image: 'a', securityContext }] }));
  const hardened = withInit({ readOnlyRootFilesystem: true, allowPrivilegeEscalation: false, runAsUser: 1000 });
  const directions = (old, now) => acceptedChanges(old, now).map(({ direction }) => direction);
  expect([
    directions(hardened, viewOf()),
    directions(viewOf(), hardened),
    directions(viewOf(), withInit({ privileged: true })),
  ]).toEqual([['unknown'], ['unknown'], ['weaker']]);
});

test('losing a network policy, or gaining one that allows more, is weaker', () => {
  const [closed, open] = [{ policyTypes: ['Egress'] }, { policyTypes: ['Egress'], egress: [{}] }];
  const from = (old, now) =>
    acceptedChanges({ networkPolicies: old, pod: 1 }, { networkPolicies: now, pod: 1 })[0].direction;
  expect([from([closed], []), from([closed], [closed, open]), from([], [closed]), from(null, [])]).toEqual([
    'weaker',
    'weaker',
    'stronger',
    'neutral',
  ]);
});

test('selectors and quantities mean what they do to Kubernetes', () => {
  const holds = (operator: string, key: string) =>
    selects({ matchExpressions: [{ key, operator, values: ['1'] }] }, { a: '1', b: '2' });
  const table = ['In', 'NotIn', 'Exists', 'DoesNotExist'].map((operator) =>
    ['a', 'b', 'c'].map((key) => Number(holds(operator, key))).join(''),
  );
  expect(table).toEqual(['100', '011', '110', '001']);
  expect(['500m', '1Ki', '1k', '1e3', '2Gi', 'x'].map(parseQuantity)).toEqual([0.5, 1024, 1000, 1000, 2 ** 31, null]);
});

test("only a pod's own limit is a limit's response, and a node that ran short is not", () => {
  const ended = (status: object, reason = 'Error') => {
    const containerStatuses = [{ name: 'a', containerID: 'x', state: { terminated: { exitCode: 137, reason } } }];
    return endOf(
      { metadata: {}, spec: { containers: [] }, status: { phase: 'Failed', containerStatuses, ...status } },
      'a',
    );
  };
  expect(ended({}, 'OOMKilled')).toMatchObject({ code: 137, limit: 'memory' });
  const short = ended({ reason: 'Evicted', message: 'The node was low on resource: memory.' });
  expect(short).toEqual({ code: null, signal: null, problem: expect.stringContaining('low on resource') });
});

test.each([0, 560])("what a node says of a pod holds none of the pod's secrets, after %i characters", (lead) => {
  const [variable, flag] = ['k8s-0f3a9c71-planted', 'k8s-5be1d2aa-planted'];
  const container = { name: 'a', env: [{ name: 'API_TOKEN', value: variable }], args: ['--password', flag] };
  const message = `${'x'.repeat(lead)} ${variable} ${flag}`;
  const waiting = { reason: 'CreateContainerError', message };
  for (const status of [{ phase: 'Failed', message }, { containerStatuses: [{ name: 'a', state: { waiting } }] }]) {
    const { problem } = endOf({ metadata: {}, spec: { containers: [container] }, status }, 'a');
    expect(problem).toContain(' [redacted]');
    expect(problem).not.toContain('k8s-');
  }
});
