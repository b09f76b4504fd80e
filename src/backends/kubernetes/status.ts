// What a pod's status means for the launch.

import type { Exit } from '../../base/exit.ts';
import { secretsInObject } from '../../base/secrets/collect.ts';
import { hideValues } from '../../base/secrets/known.ts';
import { redactMessage } from '../../base/secrets/redact.ts';
import { type Explained, type Pod, statusIn } from './objects.ts';

/** Waiting would only bring the same again, later. */
const HOPELESS = /^(ErrImage|ImagePull|InvalidImageName|CreateContainer|RunContainerError|CrashLoop)/;

/** The kubelet's words for a pod that went past its own limit, and not for a node that ran short. */
const PAST_STORAGE_LIMIT =
  /Usage of EmptyDir volume .* exceeds|exceeds the total limit of containers|exceeded its local ephemeral storage limit/;

/** A node may quote the pod's variables and commands. They are hidden before the text is cut, which could split them. */
export function inWords({ reason, message }: Explained, { metadata, spec }: Pod): string {
  const said = [reason, message].filter(Boolean).join(': ');
  return redactMessage(hideValues(said, secretsInObject({ metadata, spec }).keys())).slice(0, 600);
}

export const refusal = (problem: string): Exit => ({ code: null, signal: null, problem });

export function hasStarted(pod: Pod | null, container: string): boolean {
  const { state, containerID } = statusIn(pod, container) ?? {};
  return Boolean(containerID && (state?.running ?? state?.terminated));
}

export function whyUnscheduled(pod: Pod): string | null {
  const condition = pod.status?.conditions?.find(({ type, status }) => type === 'PodScheduled' && status === 'False');
  return condition ? inWords(condition, pod) : null;
}

/** Null while the container runs, or may yet. */
export function endOf(pod: Pod, container: string): Exit | null {
  const { status = {} } = pod;
  const ended = statusIn(pod, container)?.state?.terminated;
  if (status.reason === 'Evicted' && PAST_STORAGE_LIMIT.test(status.message ?? ''))
    return { code: ended?.exitCode || 137, signal: null, problem: null, limit: 'disk' };
  if (ended && hasStarted(pod, container) && status.reason !== 'Evicted')
    return {
      code: ended.exitCode,
      signal: null,
      problem: null,
      ...(ended.reason === 'OOMKilled' && { limit: 'memory' }),
    };

  const all = [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])];
  for (const { name, state } of hasStarted(pod, container) ? [] : all) {
    if (state?.waiting && HOPELESS.test(state.waiting.reason ?? ''))
      return refusal(`the container ${name} cannot start: ${inWords(state.waiting, pod)}`);
    if (state?.terminated?.exitCode && status.phase === 'Failed' && !status.reason)
      return refusal(`the container ${name} exited with ${state.terminated.exitCode} before the probe could start`);
  }
  return status.phase === 'Failed' ? refusal(`the node ended the pod: ${inWords(status, pod)}`) : null;
}
