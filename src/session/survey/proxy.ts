// Where a workload finds its proxy: in the usual variables, or else at the mount of {gateway}.

import { isIP } from 'node:net';
import { type Step, step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import type { Mount, ProxySetting } from '../inventory/types.ts';

const VARIABLES = ['https_proxy', 'HTTPS_PROXY', 'http_proxy', 'HTTP_PROXY', 'all_proxy', 'ALL_PROXY'];

/** The probe says where each leads, and keeps any login to itself. */
export const proxyQuestions = (): Step[] => VARIABLES.map(step.proxy);

export function proxyOf(
  transcript: Transcript,
  asked: Step[],
  mounts: Mount[] | null,
  values: Record<string, string>,
): ProxySetting | null {
  const set = asked.find((question) => transcript.worked(question));
  if (!set) {
    const mount = mounts?.find(({ sources }) => sources.includes(values.gateway ?? ''));
    return mount ? { socket: mount.point } : null;
  }
  const url = `http://${transcript.of(set)?.fields.authority ?? ''}`;
  if (!URL.canParse(url)) return null;
  const { hostname, port } = new URL(url);
  const address = hostname === 'localhost' ? '127.0.0.1' : hostname.replace(/^\[|\]$/g, '');
  if (!isIP(address)) return null;
  return {
    address,
    port: port === values['gateway.port'] ? 'relay' : Number(port || 80),
    variable: String(set.args[0]),
  };
}
