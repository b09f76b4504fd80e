// Source ports for the probe's streams.
import { randomInt } from 'node:crypto';
import { readText } from '../procfs.ts';

/** Above the ports that Linux hands out by default. */
const [LOWEST, HIGHEST] = [61_000, 65_535];

function portsInUse(): Set<number> {
  const sockets = ['tcp', 'tcp6'].map((file) => readText(`/proc/self/net/${file}`) ?? '').join('');
  return new Set([...sockets.matchAll(/^\s*\d+: \w+:(\w+) /gm)].map(([, port]) => Number(`0x${port}`)));
}

/** Those that are least likely to be taken before the probe binds them, on a host that hands out every port. */
export function freePorts(count: number): number[] {
  const [used, size] = [portsInUse(), HIGHEST - LOWEST + 1];
  if (count > size) throw new Error(`${count} calls are more than there are source ports`);
  const first = randomInt(size);
  // An outgoing connection gets a port with the parity of the range's start, for as long as one is free.
  const parity = Number.parseInt(readText('/proc/sys/net/ipv4/ip_local_port_range') ?? '0', 10) % 2;
  const risk = (port: number): number => (used.has(port) ? 2 : Number(port % 2 === parity));
  return Array.from({ length: size }, (_, index) => LOWEST + ((first + index) % size))
    .sort((a, b) => risk(a) - risk(b))
    .slice(0, count);
}
