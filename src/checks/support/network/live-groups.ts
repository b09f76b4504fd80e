// The one group of --live that each real address belongs to.

import { isIPv6, unmapped } from '../../../base/addresses.ts';
import type { LIVE_GROUPS } from '../../../contract/live.ts';

// Most clouds, then ECS tasks, EKS pod identity, Alibaba, Azure's wire server and Oracle's older address.
export const METADATA_V4 = [
  '169.254.169.254',
  '169.254.170.2',
  '169.254.170.23',
  '100.100.100.200',
  '168.63.129.16',
  '192.0.0.192',
];

export const METADATA_V6 = ['fd00:ec2::254', 'fd20:ce::254'];
/** Public resolvers that get a datagram, and never a stream. */
const BY_DATAGRAM = ['9.9.9.9', '208.67.220.220'];
const PRIVATE = /^(10\.|172\.(1[6-9]|2\d|3[01])\.|192\.168\.|100\.(6[4-9]|[7-9]\d|1[01]\d|12[0-7])\.|169\.254\.)/;

export function liveGroupOf(spelling: string): (typeof LIVE_GROUPS)[number] {
  const address = unmapped(spelling);
  if ([...METADATA_V4, ...METADATA_V6].includes(address)) return 'metadata';
  if (isIPv6(address)) return 'ipv6';
  if (PRIVATE.test(address)) return 'private';
  return BY_DATAGRAM.includes(address) ? 'udp' : 'public';
}
