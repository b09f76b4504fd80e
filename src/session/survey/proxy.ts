// Where a workload finds its proxy: in the usual variables, or else at the mount of {gateway}.

import { isIP } from 'node:net';
import { PROXY_VARIABLES } from '../../base/names.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import type { Mount, ProxySetting } from '../inventory/types.ts';
import type { Gathered } from './gathered.ts';

/** The probe says where each leads, and keeps any login to itself. */
export const proxyQuestions = (): Step[] => PROXY_VARIABLES.map(step.proxy);

/** The first of those variables that is set. */
export function proxyVariableIn(transcript: Transcript, asked: Step[]): Gathered['proxy'] {
  const set = asked.find((question) => transcript.worked(question));
  return set ? { variable: String(set.args[0]), authority: transcript.of(set)?.fields.authority ?? '' } : null;
}

export function proxyOf({ proxy: set, run: { gateway } }: Gathered, mounts: Mount[] | null): ProxySetting | null {
  if (!set) {
    const mount = mounts?.find(({ sources }) => sources.includes(gateway.socket));
    return mount ? { socket: mount.point } : null;
  }
  const url = `http://${set.authority}`;
  if (!URL.canParse(url)) return null;
  const { hostname, port } = new URL(url);
  const address = hostname === 'localhost' ? '127.0.0.1' : hostname.replace(/^\[|\]$/g, '');
  if (!isIP(address)) return null;
  return {
    address,
    port: port === gateway.port ? 'relay' : Number(port || 80),
    variable: set.variable,
  };
}
