// What else in the namespace picks a pod by its labels: Services, and network policies.
import { messageOf, UsageError } from '../../base/errors.ts';
import type { Settings } from '../../base/json.ts';
import { isForbidden, type Kubectl } from './kubectl.ts';
import { type Labels, type Metadata, type Requirement, RUN_LABEL } from './objects.ts';

export interface Selector {
  matchLabels?: Labels;
  matchExpressions?: Requirement[];
}

interface Service {
  metadata: Metadata;
  spec: { selector?: Labels; publishNotReadyAddresses?: boolean };
}

/** Older clusters take this for publishNotReadyAddresses. */
const TOLERATES_UNREADY = 'service.alpha.kubernetes.io/tolerate-unready-endpoints';

export function selects({ matchLabels = {}, matchExpressions = [] }: Selector, labels: Labels): boolean {
  const holds = ({ key, operator, values }: Requirement): boolean => {
    const found =
      Object.hasOwn(labels, key) && (!operator.endsWith('In') || Boolean(values?.includes(labels[key] ?? '')));
    return found === (operator === 'In' || operator === 'Exists');
  };
  return Object.entries(matchLabels).every(([key, value]) => labels[key] === value) && matchExpressions.every(holds);
}

/** A readiness gate keeps a pod out of every Service but these. Each set of labels is one that a probe pod may have. */
export async function refuseIfServed(kubectl: Kubectl, labelSets: Labels[]): Promise<void> {
  const services = await kubectl.list<Service>('services').catch((error: unknown) => {
    throw new UsageError(`cannot tell whether a Service would send traffic to a probe pod: ${messageOf(error)}`);
  });
  for (const { metadata, spec } of services) {
    const keys = Object.keys(spec.selector ?? {});
    const eager = spec.publishNotReadyAddresses || metadata.annotations?.[TOLERATES_UNREADY] === 'true';
    if (
      !eager ||
      keys.length === 0 ||
      !labelSets.some((labels) => selects({ matchLabels: spec.selector ?? {} }, labels))
    )
      continue;
    throw new UsageError(
      `the Service ${metadata.name} publishes pods that are not ready, so it would send traffic to a probe pod. ` +
        `Test a copy of the manifest without one of the labels that it selects by (${keys.join(', ')}), one that no policy needs.`,
    );
  }
}

/**
 * The policies that select the pod, in the order of their names, and the labels by which any policy could tell it from
 * another. If the user may not list policies, they are null, and every label counts.
 */
export async function policiesFor(kubectl: Kubectl, { [RUN_LABEL]: _, ...labels }: Labels): Promise<Settings> {
  const all = await kubectl
    .list<{ metadata: Metadata; spec: Settings }>('networkpolicies.networking.k8s.io')
    .catch((error: unknown) => {
      if (isForbidden(error)) return null;
      throw error;
    });
  const selecting = all?.filter(({ spec }) => selects((spec.podSelector ?? {}) as Selector, labels));
  const written = JSON.stringify(all?.map(({ spec }) => spec));
  const selected = Object.entries(labels).filter(([key]) => !all || written.includes(JSON.stringify(key)));
  return {
    networkPolicies: selecting?.map(({ metadata, spec }) => ({ name: metadata.name ?? '', ...spec })) ?? null,
    ...(selected.length > 0 && { selectedLabels: Object.fromEntries(selected) }),
  };
}
