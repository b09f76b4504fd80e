// Removes the files that an interrupted check has left in a pod's claim, which only another pod can reach. That pod runs
// nothing but our own probe: the journal chooses a claim, an account and names with the run's label, and no program.
import { posix } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { isWithin, rebase } from '../../base/paths.ts';
import { until } from '../../base/time.ts';
import { labelOf, type Trace } from '../../host/journal.ts';
import { joinSwept, type Swept } from '../../host/sweep.ts';
import { litterErasure } from '../../probe/litter.ts';
import { createPlan, planWords } from '../../probe/protocol.ts';
import { step } from '../../probe/steps.ts';
import { Transcript } from '../../probe/transcript.ts';
import { PROBE_MOUNT } from '../delivery.ts';
import type { Kubectl } from './kubectl.ts';
import { containerIn, OURS, type Pod, RUN_LABEL, statusIn } from './objects.ts';
import { nodeOf } from './placement.ts';
import { PROCESSORS, probeData } from './probe-data.ts';

/** What a pod mounts, written down before it is created. */
export interface PodEntry {
  pod: string;
  node: string | null;
  /** The cleaning pod needs some image that the node already has. Nothing in it is run. */
  image: string;
  groups: number[];
  claims: { point: string; claim: string; subPath: string }[];
  /** With the run's own credentials. After a crash there is none. */
  client?(): Kubectl;
}

const CLEANING_MS = 60_000;
const AT = '/claim';

export function podEntryOf({ metadata, spec }: Pod, name: string): PodEntry {
  const container = containerIn(spec, name);
  const { fsGroup, supplementalGroups = [] } = (spec.securityContext ?? {}) as {
    fsGroup?: number;
    supplementalGroups?: number[];
  };
  const claims = (container?.volumeMounts ?? []).flatMap(({ name: volume, mountPath, subPath = '', ...rest }) => {
    const source = spec.volumes?.find((one) => one.name === volume)?.persistentVolumeClaim;
    const claim = (source as { claimName?: string } | undefined)?.claimName;
    return claim && !('subPathExpr' in rest) ? { point: posix.resolve('/', mountPath), claim, subPath } : [];
  });
  const groups = [fsGroup ?? [], supplementalGroups].flat();
  return { pod: metadata.name ?? '', node: nodeOf(spec), image: container?.image ?? '', groups, claims };
}

interface Errand {
  entry: PodEntry;
  claim: string;
  trace: Trace;
  /** In the cleaning pod. */
  paths: string[];
}

function cleaningPod(name: string, runId: string, { entry, claim, trace }: Errand, command: string[]): object {
  const [runAsUser, runAsGroup] = [Number(trace.uid), Number(trace.gid)];
  const amounts = { cpu: '100m', memory: '64Mi' };
  return {
    metadata: { name, labels: { [RUN_LABEL]: runId } },
    spec: {
      ...(entry.node && { nodeName: entry.node }),
      restartPolicy: 'Never',
      activeDeadlineSeconds: CLEANING_MS / 1000,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      tolerations: [{ operator: 'Exists' }],
      securityContext: {
        runAsUser,
        runAsGroup,
        runAsNonRoot: runAsUser !== 0,
        supplementalGroups: entry.groups.map(Number),
        seccompProfile: { type: 'RuntimeDefault' },
      },
      containers: [
        {
          name: OURS,
          image: entry.image,
          imagePullPolicy: 'Never',
          command,
          resources: { requests: amounts, limits: amounts },
          securityContext: {
            allowPrivilegeEscalation: false,
            readOnlyRootFilesystem: true,
            capabilities: { drop: ['ALL'] },
          },
          volumeMounts: [
            { name: OURS, mountPath: PROBE_MOUNT, readOnly: true },
            { name: 'claim', mountPath: AT },
          ],
        },
      ],
      volumes: [
        { name: OURS, configMap: { name, defaultMode: 0o555 } },
        { name: 'claim', persistentVolumeClaim: { claimName: claim } },
      ],
    },
  };
}

/** The paths that are still there. Null if the probe did not run, as on another processor. */
async function eraseBy(kubectl: Kubectl, runId: string, errand: Errand, processor: string): Promise<string[] | null> {
  const name = `${labelOf(runId)}-clean`;
  const looks = errand.paths.map((path) => ({ path, look: step.stat(path) }));
  const steps = [...errand.paths.flatMap(litterErasure), ...looks.map(({ look }) => look)];
  const plan = createPlan(`${runId}fffd`, steps, CLEANING_MS);
  const discard = (): Promise<string> =>
    kubectl.text(['delete', `pod/${name}`, `configmap/${name}`, '--ignore-not-found', '--now', '--timeout=20s']);
  await discard();
  try {
    await kubectl.create('ConfigMap', { metadata: { name, labels: { [RUN_LABEL]: runId } }, ...probeData() });
    await kubectl.create('Pod', cleaningPod(name, runId, errand, [`${PROBE_MOUNT}/${processor}`, ...planWords(plan)]));
    const hasEnded = async (): Promise<unknown> =>
      statusIn(await kubectl.json<Pod>(['get', 'pod', name]), OURS)?.state?.terminated;
    if (!(await until(hasEnded, CLEANING_MS, 300))) throw new Error('the pod that was to remove them did not run');
    const transcript = new Transcript(plan);
    transcript.reader()(Buffer.from(`${await kubectl.text(['logs', name])}\n`));
    if (!transcript.answered) return null;
    return looks.flatMap(({ path, look }) => (transcript.of(look)?.fields.absent === 'ENOENT' ? [] : path));
  } finally {
    await discard();
  }
}

async function erase(kubectl: Kubectl, runId: string, errand: Errand): Promise<Swept> {
  const what = `files named after ${labelOf(runId)} in the claim ${errand.claim}`;
  try {
    for (const processor of PROCESSORS) {
      const staying = await eraseBy(kubectl, runId, errand, processor);
      if (staying?.[0]) throw new Error(`${posix.relative(AT, staying[0])} is still there`);
      if (staying) return { removed: [what], leftovers: [] };
    }
    throw new Error('the probe did not answer in the pod that was to remove them');
  } catch (error) {
    return { removed: [], leftovers: [`${what}: ${messageOf(error)}`] };
  }
}

/** For when the run's own pods are gone. `kubectl` must already name their namespace. */
export async function eraseFromClaims(
  kubectl: Kubectl,
  runId: string,
  pods: PodEntry[],
  traces: Trace[],
): Promise<Swept> {
  const errands = new Map<string, Errand>();
  const outOfReach = new Set<string>();
  for (const trace of traces) {
    const entry = pods.find(({ pod }) => pod === trace.job);
    if (!entry || !posix.basename(trace.path).includes(labelOf(runId))) continue;
    const mount = entry.claims.find(({ point }) => point === trace.point);
    const path = mount && posix.resolve(rebase(trace.path, mount.point, posix.join(AT, mount.subPath)));
    if (!mount || !path || !isWithin(path, AT) || !posix.basename(path).includes(labelOf(runId))) {
      outOfReach.add(
        `files named after ${labelOf(runId)} may be in the pod's volume at ${trace.point}; remove them there`,
      );
      continue;
    }
    const errand = errands.get(mount.claim) ?? { entry, claim: mount.claim, trace, paths: [] };
    errands.set(mount.claim, { ...errand, paths: [...errand.paths, path] });
  }
  const swept: Swept[] = [{ removed: [], leftovers: [], outOfReach: [...outOfReach] }];
  for (const errand of errands.values()) swept.push(await erase(kubectl, runId, errand));
  return joinSwept(swept);
}
