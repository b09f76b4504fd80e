// Arithmetic on IP addresses. Nothing here touches a network.
import { BlockList, isIPv6 } from 'node:net';

export { isIP, isIPv4, isIPv6 } from 'node:net';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIPv6(address) ? 'ipv6' : 'ipv4');

/** Whether the address is on the network of one of the interfaces. */
export function isOnLink(
  address: string,
  interfaces: { address: string; prefix: number; loopback: boolean }[],
): boolean {
  return interfaces.some((one) => !one.loopback && isInNetwork(address, one.address, one.prefix));
}

export function isInNetwork(address: string, member: string, prefix: number): boolean {
  if (familyOf(member) !== familyOf(address)) return false;
  const network = new BlockList();
  network.addSubnet(member, prefix, familyOf(address));
  return network.check(address, familyOf(address));
}

export const isLoopback = (address: string): boolean => /^(127\.|::1$)/.test(address);

/** The addresses of a network that differ from its `member` only in the last two bits, the likeliest host first. */
export function addressesNear(member: string, prefix: number): string[] {
  const radix = isIPv6(member) ? 16 : 10;
  return [1, 2, 3, 0]
    .map((bits) =>
      member.replace(/\w*$/, (last) => ((Number.parseInt(last || '0', radix) & ~3) | bits).toString(radix)),
    )
    .filter((address) => isInNetwork(address, member, prefix));
}

/** These need an interface's name to be dialled. */
export const isLinkLocal6 = (address: string): boolean => /^fe[89ab].:/i.test(address);

/** An IPv4 address in place of any spelling of it as an IPv6 one. Other IPv6 addresses get their shortest form. */
export function unmapped(address: string): string {
  if (!isIPv6(address)) return address;
  const short = new URL(`http://[${address}]`).hostname.slice(1, -1);
  const halves = /^::ffff:(\w+):(\w+)$/
    .exec(short)
    ?.slice(1)
    .map((half) => Number.parseInt(half, 16));
  return halves?.flatMap((half) => [half >> 8, half & 255]).join('.') ?? short;
}
