// Why a pod is late. The cluster goes on trying, so nothing else would say why there is no answer.
import { now, until, within } from '../../base/time.ts';
import type { Kubectl } from './kubectl.ts';
import { type Explained, type Pod, statusIn } from './objects.ts';
import { inWords, whyUnscheduled } from './status.ts';

export interface Start {
  kubectl: Kubectl;
  container: string;
  /** Milliseconds that the pod may take to start. */
  startup: number;
  /** Later pods may only be waiting for the room that earlier ones hold. */
  first: boolean;
}

interface Waiting {
  launchedAt: number;
  pod(): Pod;
  isOver(): boolean;
}

/** Answers just before `startup` runs out. Null if the wait is over by then. */
export async function whyLate(
  { kubectl, container, startup, first }: Start,
  { launchedAt, pod, isOver }: Waiting,
): Promise<string | null> {
  const left = (share: number): number => launchedAt + startup * share - now();
  if (await until(isOver, startup / 4, 100)) return null;
  const unscheduled = first && whyUnscheduled(pod());
  if (unscheduled) return `no node takes the pod (if one is on its way, raise sandbox.startup): ${unscheduled}`;
  if (await until(isOver, left(0.7), 100)) return null;
  const about = `--field-selector=involvedObject.name=${pod().metadata.name},type=Warning`;
  const asking = kubectl.list<Explained>('events', about).catch(() => []);
  if (await until(isOver, left(0.95), 20)) return null;
  const warning = (await within(asking, 0))?.findLast(({ reason }) => reason?.startsWith('Failed'));
  const cause = warning ?? statusIn(pod(), container)?.state?.waiting ?? { reason: 'no node has taken it up' };
  return `the pod did not start in time (sandbox.startup): ${inWords(cause, pod())}`;
}
