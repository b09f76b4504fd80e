// Ports as contracts and engines write them: 80, 53/udp or 8000-8010.

export interface Ports {
  protocol: 'tcp' | 'udp';
  first: number;
  last: number;
}

/** Null for anything else, another protocol included. */
export function parsePorts(text: string): Ports | null {
  const [, from, to = from, protocol] = /^(\d{1,5})(?:-(\d{1,5}))?(?:\/(tcp|udp))?$/.exec(text.toLowerCase()) ?? [];
  const [first, last] = [Number(from), Number(to)];
  return first >= 1 && first <= last && last <= 65_535
    ? { protocol: protocol === 'udp' ? 'udp' : 'tcp', first, last }
    : null;
}

export const portsIn = (texts: string[]): Ports[] => texts.flatMap((text) => parsePorts(text) ?? []);

export const portsText = ({ protocol, first, last }: Ports): string =>
  `${first}${last > first ? `-${last}` : ''}/${protocol}`;

/** The lowest of them that is not `listed`, or null if all are. */
export function firstUnlisted({ protocol, first, last }: Ports, listed: Ports[]): number | null {
  const covering = listed.find((one) => one.protocol === protocol && one.first <= first && first <= one.last);
  if (!covering) return first;
  return covering.last >= last ? null : firstUnlisted({ protocol, first: covering.last + 1, last }, listed);
}
