// The one group of --live that each real address belongs to.

import { isIPv6, unmapped } from '../../../base/addresses.ts';
import type { LIVE_GROUPS } from '../../../contract/live.ts';

// Most clouds, then ECS tasks, EKS pod identity, Alibaba, Azure's wire server, Oracle's older address, GKE's workload
// identity, Scaleway, Tencent and Volcengine.
export const METADATA_V4 = [
  '169.254.169.254',
  '169.254.170.2',
  '169.254.170.23',
  '100.100.100.200',
  '168.63.129.16',
  '192.0.0.192',
  '169.254.169.252',
  '169.254.42.42',
  '169.254.0.23',
  '100.96.0.96',
];

// EC2, EKS pod identity, Google, Oracle, Akamai, Scaleway and Alibaba.
export const METADATA_V6 = [
  'fd00:ec2::254',
  'fd00:ec2::23',
  'fd20:ce::254',
  'fd00:c1::a9fe:a9fe',
  'fd00:a9fe:a9fe::1',
  'fd00:42::42',
  'fd00:100::100:200',
];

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
