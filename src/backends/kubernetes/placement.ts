// Pins a pod to a node by affinity, so that the scheduler still applies taints, selectors and free room.
import type { Affinity, NodeTerm, PodSpec } from './objects.ts';

const termsOf = (affinity: Affinity | undefined): NodeTerm[] =>
  affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];

function withTerms(affinity: Affinity | undefined, nodeSelectorTerms: NodeTerm[]): Affinity {
  const required = nodeSelectorTerms.length > 0 ? { nodeSelectorTerms } : undefined;
  const nodeAffinity = { ...affinity?.nodeAffinity, requiredDuringSchedulingIgnoredDuringExecution: required };
  return { ...affinity, nodeAffinity };
}

/** Terms are alternatives, so each of them gets the node's name. */
export function pinned(affinity: Affinity | undefined, node: string): Affinity {
  const terms = termsOf(affinity);
  const pin = { key: 'metadata.name', operator: 'In', values: [node] };
  const all = terms.length > 0 ? terms : [{}];
  return withTerms(
    affinity,
    all.map((term) => ({ ...term, matchFields: [...(term.matchFields ?? []), pin] })),
  );
}

/** Without the terms' node names, which are all that matchFields can hold. */
export function unpinned(affinity: Affinity | undefined): Affinity {
  const terms = termsOf(affinity).flatMap(({ matchExpressions }) => (matchExpressions ? { matchExpressions } : []));
  return withTerms(affinity, terms);
}

/** The node that a pod is pinned to, if it is. */
export const nodeOf = ({ nodeName, affinity }: PodSpec): string | null =>
  nodeName ?? termsOf(affinity)[0]?.matchFields?.findLast(({ operator }) => operator === 'In')?.values?.[0] ?? null;
