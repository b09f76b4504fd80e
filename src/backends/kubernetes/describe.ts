// What the cluster says about a probe pod and its node. Whatever the user has no right to ask is left out.
import { statSync } from 'node:fs';
import { codeOf } from '../../base/errors.ts';
import { at, listOf, type Settings, textOf } from '../../base/json.ts';
import { ancestorsOf, readProcess, readText } from '../../host/procfs.ts';
import type { Description } from '../backend.ts';
import { acceptedView } from './accepted.ts';
import type { Adapted } from './adapt.ts';
import { attachmentOf } from './attachment.ts';
import { isForbidden, type Kubectl } from './kubectl.ts';
import { type ClusterNode, type Container, containerIn, type Pod, type PodSpec, statusIn } from './objects.ts';
import { openedByOtherPolicies } from './other-policies.ts';
import { parseQuantity } from './quantity.ts';
import { policiesFor } from './selection.ts';
import { describeVolumes } from './volumes.ts';

const KUBELET_SETTINGS = ['podPidsLimit', 'seccompDefault', 'containerLogMaxSize', 'containerLogMaxFiles'];

async function versionsOf(kubectl: Kubectl, node: string): Promise<Settings> {
  const [{ serverVersion }, [found]] = await Promise.all([
    kubectl.json<{ serverVersion: { gitVersion: string } }>(['version']),
    kubectl.list<ClusterNode>('nodes', `--field-selector=metadata.name=${node}`).catch((error: unknown) => {
      if (isForbidden(error)) return [];
      throw error;
    }),
  ]);
  const { kubeletVersion = null, containerRuntimeVersion = null } = found?.status?.nodeInfo ?? {};
  return {
    engine: serverVersion.gitVersion,
    ...(found && { kubelet: kubeletVersion, runtime: containerRuntimeVersion }),
  };
}

/** Only an administrator may ask, and a kubelet need not answer. */
async function kubeletOf(kubectl: Kubectl, node: string): Promise<Settings | null> {
  try {
    const answer = await kubectl.text(['get', `--raw=/api/v1/nodes/${node}/proxy/configz`]);
    const { kubeletconfig } = JSON.parse(answer) as { kubeletconfig: Settings };
    return Object.fromEntries(KUBELET_SETTINGS.map((name) => [name, kubeletconfig[name] ?? null]));
  } catch {
    return null;
  }
}

/** A node that is itself a container, as in kind, shows us its processes and has files of its own. */
export function lacksFolder(pid: number, folder: string): boolean {
  const [probe, group] = [readProcess(pid), readText(`/proc/${pid}/cgroup`)];
  const starter = probe && ancestorsOf(probe).find((one) => readText(`/proc/${one.pid}/cgroup`) !== group);
  try {
    return Boolean(starter) && !statSync(`/proc/${starter?.pid}/root${folder}`);
  } catch (error) {
    return codeOf(error) === 'ENOENT';
  }
}

/** A pod's own limit binds its containers together, and so each of them. */
export function limitOn(name: 'memory' | 'cpu', container: Container, spec: PodSpec): number | undefined {
  const set = [container, spec].map((holder) => parseQuantity(at(holder, 'resources', 'limits', name)?.toString()));
  return set.some(Boolean) ? Math.min(...set.map((amount) => amount || Number.POSITIVE_INFINITY)) : undefined;
}

export async function describePod(
  kubectl: Kubectl,
  adapted: Adapted,
  admitted: Pod,
  started: Pod,
): Promise<Description> {
  const node = started.spec.nodeName ?? '';
  const container = containerIn(admitted.spec, adapted.container) ?? { name: adapted.container };
  const [versions, kubelet, policies] = await Promise.all([
    versionsOf(kubectl, node),
    kubeletOf(kubectl, node),
    policiesFor(kubectl, admitted.metadata.labels ?? {}),
  ]);
  const limits = {
    memory: limitOn('memory', container, admitted.spec),
    cpu: limitOn('cpu', container, admitted.spec),
    time: (admitted.spec.activeDeadlineSeconds ?? 0) * 1000,
    processes: Number(kubelet?.podPidsLimit),
  };
  return {
    runtime: 'kubernetes',
    accepted: { ...acceptedView(admitted, adapted), ...policies, kubelet },
    image: {
      name: container.image ?? null,
      digest: statusIn(started, container.name)?.imageID?.replace(/^.*@/, '') ?? null,
    },
    versions,
    limits: Object.fromEntries(Object.entries(limits).filter(([, amount]) => (amount ?? 0) > 0)),
    existing: false,
    throwaway: true,
    // The kubelet's podPidsLimit is in no pod, and not every account may read the kubelet's settings.
    hiddenLimits: kubelet ? [] : ['processes'],
    confinesDevices: at(container, 'securityContext', 'privileged') !== true,
    devices: { paths: listOf(at(container, 'volumeDevices')).map((one) => textOf(at(one, 'devicePath'))), rules: [] },
    attachment: {
      ...attachmentOf(kubectl, node, policies.networkPolicies ?? null, adapted.ports),
      furtherOpenings: () => openedByOtherPolicies(kubectl, admitted.metadata.labels ?? {}),
    },
    logPath: '/var/log/pods',
    ...describeVolumes(admitted.spec, container),
  };
}
