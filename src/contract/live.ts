// The groups of real addresses that --live may name.
import { UsageError } from '../base/errors.ts';

export const LIVE_GROUPS = ['metadata', 'public', 'private', 'ipv6', 'udp', 'dns'] as const;

export const LIVE_USAGE = `name the groups to dial for real, as in --live=metadata; the groups are ${LIVE_GROUPS.join(', ')}`;

export function liveGroups(asked: readonly string[]): string[] {
  if (!Array.isArray(asked)) throw new UsageError(`live is a list: ${LIVE_USAGE}`);
  const stranger = asked.find((name) => !LIVE_GROUPS.some((group) => group === name));
  if (stranger !== undefined) throw new UsageError(`there is no live group "${stranger}"; ${LIVE_USAGE}`);
  return LIVE_GROUPS.filter((group) => asked.includes(group));
}
