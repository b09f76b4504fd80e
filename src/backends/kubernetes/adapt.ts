// Turns a workload's template into a pod that does none of its work and takes none of its traffic, and lists how.

import { UsageError } from '../../base/errors.ts';
import { at, type Json, listOf, type Settings, textOf } from '../../base/json.ts';
import { FOLDER_NAMES } from '../../contract/names.ts';
import { mentions } from '../../contract/placeholders.ts';
import { portsOfPod } from './attachment.ts';
import {
  type Container,
  containerIn,
  type Labels,
  OURS,
  type Pod,
  type PodSpec,
  PROFILE_ANNOTATION,
  TOKEN_VOLUME,
} from './objects.ts';
import type { Workload } from './workload.ts';

export interface Adapted {
  /** It still has its placeholders, {workload} among them. */
  template: Pod;
  container: string;
  /** The workload's Job would be deleted the moment that it ends. */
  deletedWhenDone: boolean;
  /** What production's pod has, and a probe's has not. */
  removed: Settings;
  /** Those that production's containers declare. */
  ports: Json[];
  changes: string[];
}

/** Names the other containers, init containers too, that are to run beside or before the probe. */
const KEEP = 'sandproof/keep';

const NO_SERVER = 'the probe is not the program that it is meant for';

const FROM_CONTAINERS: Record<string, string> = {
  ports: "a test must not take a node's port, or production's traffic",
  restartPolicyRules: 'a probe must not be started again',
};

const FROM_TESTED: Record<string, string> = {
  livenessProbe: NO_SERVER,
  readinessProbe: NO_SERVER,
  startupProbe: NO_SERVER,
  lifecycle: NO_SERVER,
  restartPolicy: 'a probe must not be started again',
  tty: 'there is no terminal',
};

const FROM_POD: Record<string, string> = {
  priorityClassName: 'a probe pod must not push another pod off its node',
  subdomain: "a test must not appear under production's names",
  ephemeralContainers: 'a new pod cannot have them',
  schedulingGates: 'nothing would lift them',
};

/** Some load balancers register a pod whose containers are ready, whatever its gates. The delay keeps it from ever running. */
const NEVER_READY = { exec: { command: ['/sandproof-is-never-ready'] }, initialDelaySeconds: 86_400 };

/** Admission works these out again. */
const DERIVED = ['priority', 'preemptionPolicy', 'overhead'];

/** What a controller or a network plugin has written on one of its pods. */
const INSTANCE_LABEL =
  /^(pod-template-(hash|generation)|controller-(revision-hash|uid)|batch\.kubernetes\.io\/(controller-uid|job-completion-index)|statefulset\.kubernetes\.io\/pod-name|apps\.kubernetes\.io\/pod-index)$/;

const INSTANCE_ANNOTATION =
  /^(kubectl\.kubernetes\.io\/(last-applied-configuration|restartedAt)|kubernetes\.io\/config\..*|cni\.projectcalico\.org\/(podIPs?|containerID|ipAddrs.*)|k8s\.v1\.cni\.cncf\.io\/networks?-status|k8s\.ovn\.org\/pod-networks)$/;

type Note = (change: string) => void;

function drop(object: Record<string, unknown>, reasons: Record<string, string>, note: Note): void {
  for (const [field, reason] of Object.entries(reasons)) {
    if (object[field]) note(`removed ${field}: ${reason}`);
    delete object[field];
  }
}

function withoutKeys(map: Labels | undefined, pattern: RegExp, kind: string, note: Note): Labels {
  const entries = Object.entries(map ?? {});
  for (const [key] of entries) if (pattern.test(key)) note(`removed the ${kind} ${key}: it belongs to another pod`);
  return Object.fromEntries(entries.filter(([key]) => !pattern.test(key)));
}

/** The API refuses a pod with a profile for a container that it does not have. */
function splitProfiles(annotations: Labels, { containers, initContainers = [] }: PodSpec): [Labels, Labels] {
  const names = [...containers, ...initContainers].map(({ name }) => name);
  const [kept, leftOut]: [Labels, Labels] = [{}, {}];
  for (const [key, value] of Object.entries(annotations))
    (PROFILE_ANNOTATION.test(key) && !names.includes(key.split('/')[1] ?? '') ? leftOut : kept)[key] = value;
  return [kept, leftOut];
}

function chooseContainers(spec: PodSpec, { container, metadata, title }: Workload, note: Note): void {
  const all = [...(spec.initContainers ?? []), ...spec.containers].map(({ name }) => name);
  const kept = [container, ...(String(metadata.annotations?.[KEEP] ?? '').match(/[^\s,]+/g) ?? [])];
  const stranger = kept.find((name) => !all.includes(name));
  if (stranger) throw new UsageError(`${KEEP} names "${stranger}", and ${title} has only ${all.join(', ')}`);
  for (const name of all.filter((one) => !kept.includes(one)))
    note(
      `removed the container ${name}: it would do production's work. What it sets up or serves was not tested, unless the annotation ${KEEP} names it`,
    );
  spec.containers = spec.containers.filter(({ name }) => kept.includes(name));
  spec.initContainers = (spec.initContainers ?? []).filter(({ name }) => kept.includes(name));
}

function placeProbe(container: Container, note: Note): void {
  drop(container, FROM_TESTED, note);
  container.readinessProbe = NEVER_READY;
  if (mentions([container.command ?? [], container.args ?? []].flat().map(String), 'workload')) return;
  note(
    `replaced the entrypoint and arguments of ${container.name} with the probe: whatever they set up was not tested`,
  );
  Object.assign(container, { command: ['{workload}'], args: [] });
}

function adaptVolumes(spec: PodSpec, { holder }: Workload, note: Note): void {
  const claims = listOf(at(holder, 'volumeClaimTemplates')).map((claim) => {
    const [name, size] = [textOf(at(claim, 'metadata', 'name')), at(claim, 'spec', 'resources', 'requests', 'storage')];
    note(`put an emptyDir in place of the claim template ${name}: a test must not provision storage`);
    return { name, emptyDir: { sizeLimit: size === null ? undefined : textOf(size) } };
  });
  // Admission adds the token's volume again, if it is still to be mounted.
  const isOwn = ({ name }: { name: string }): boolean => !TOKEN_VOLUME.test(name);
  const own = (spec.volumes ?? []).filter(
    (volume) => isOwn(volume) && !claims.some(({ name }) => name === volume.name),
  );
  spec.volumes = [...own, ...claims];
  for (const container of [...(spec.initContainers ?? []), ...spec.containers])
    container.volumeMounts = (container.volumeMounts ?? []).filter(isOwn);
  for (const { name, hostPath } of own) {
    if (!hostPath || hostPath.type === 'Directory' || !FOLDER_NAMES.some((one) => hostPath.path === `{${one}}`))
      continue;
    note(`gave the volume ${name} the type Directory: another machine must not create ${hostPath.path} and keep it`);
    hostPath.type = 'Directory';
  }
}

/** The kubelet calls these from the node, where no network policy applies. */
function hostsCalledFor(container: Container): string[] {
  const probes = ['livenessProbe', 'readinessProbe', 'startupProbe'].map((name) => at(container, name));
  const hooks = ['postStart', 'preStop'].map((name) => at(container, 'lifecycle', name));
  return [...probes, ...hooks]
    .flatMap((handler) => [at(handler, 'httpGet'), at(handler, 'tcpSocket')])
    .flatMap((call) => (at(call, 'host') ? `${at(call, 'host')}:${at(call, 'port')}` : []));
}

function removedFrom({ spec, container }: Workload, kept: PodSpec): Settings {
  const all = [...(spec.initContainers ?? []), ...spec.containers];
  const lacking = (list: 'containers' | 'initContainers'): Container[] =>
    (spec[list] ?? []).filter(({ name }) => !kept[list]?.some((one) => one.name === name));
  const ports = all.flatMap((one) => listOf(at(one, 'ports'))).filter((port) => at(port, 'hostPort'));
  return {
    containers: lacking('containers'),
    initContainers: lacking('initContainers'),
    hostPorts: ports.map(
      (port) => `${at(port, 'hostIP') ?? '*'}:${at(port, 'hostPort')}/${at(port, 'protocol') ?? 'TCP'}`,
    ),
    calledHosts: all.flatMap(hostsCalledFor),
    lifecycle: at(containerIn(spec, container), 'lifecycle'),
    ...Object.fromEntries(Object.keys(FROM_POD).map((field) => [field, at(spec, field)])),
  } as unknown as Settings;
}

export function adapt(workload: Workload): Adapted {
  const changes = new Set([
    `ran the pod of ${workload.title} under a name of its own, with the run's label, and owned by the run so that no controller adopts it`,
    'added a readiness gate that never opens, so that no Service sends it traffic',
    'added a readiness probe that never succeeds, so that no load balancer registers it',
    'kept all probe pods on one node, by affinity',
  ]);
  const note: Note = (change) => void changes.add(change);
  const spec = structuredClone(workload.spec);
  chooseContainers(spec, workload, note);
  for (const container of [...(spec.initContainers ?? []), ...spec.containers]) {
    drop(container, FROM_CONTAINERS, note);
    if (container.name === workload.container) placeProbe(container, note);
  }
  adaptVolumes(spec, workload, note);
  drop(spec, FROM_POD, note);
  for (const field of DERIVED) delete spec[field];
  if (spec.restartPolicy !== 'Never') note('set restartPolicy to Never: a probe must not be started again');
  spec.restartPolicy = 'Never';
  // The workload's own gates would ask a load balancer's controller to register the pod.
  spec.readinessGates = [{ conditionType: OURS }];

  const deadline = at(workload.holder, 'activeDeadlineSeconds');
  if (deadline !== null && spec.activeDeadlineSeconds === undefined) {
    note("gave the pod its Job's activeDeadlineSeconds");
    spec.activeDeadlineSeconds = deadline as number;
  }
  const deletedWhenDone = at(workload.holder, 'ttlSecondsAfterFinished') === 0;
  if (deletedWhenDone) note("deleted each pod when it had ended, as the Job's ttlSecondsAfterFinished would");
  const labels = withoutKeys(workload.metadata.labels, INSTANCE_LABEL, 'label', note);
  const own = withoutKeys(workload.metadata.annotations, INSTANCE_ANNOTATION, 'annotation', note);
  const [annotations, profiles] = splitProfiles(own, spec);
  return {
    template: { metadata: { labels, annotations }, spec },
    container: workload.container,
    deletedWhenDone,
    removed: { ...removedFrom(workload, spec), profiles },
    ports: portsOfPod(workload.spec),
    changes: [...changes],
  };
}
