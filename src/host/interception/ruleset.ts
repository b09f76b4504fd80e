// The text of the tables that count a probe's packets and drop them, once everybody else's rules have decided.
import { isIPv6, unmapped } from '../../base/addresses.ts';

export interface Packet {
  protocol: 'tcp' | 'udp' | 'icmp';
  address: string;
  port: number;
  /** A stream is known by its source port, its source address and the small segments that its first packet asks for. */
  from: number;
  /** Anything else is known by these 16 bytes, which a resolver passes on as they are. */
  mark: Buffer;
}

/**
 * Where a packet was counted, the most telling first.
 * - `passed`: it was about to leave the host. `redirected`: the same, for another address.
 * - `delivered`: it was about to be handed to the address's owner. `diverted`: to a service of the host, in its place.
 * - `bridged`: it was about to cross a bridge to a neighbour.
 * - `detained`: it was turned to a service in the sandbox. `astray`: it took a way out that is not watched.
 * - `arrived`: it came to the far side's rules. `sent`: it was put on the link.
 * - `inside`: the address is the sandbox's own. `tried`: it came to the sender's own rules.
 */
export const STAGES = [
  'passed',
  'redirected',
  'delivered',
  'diverted',
  'bridged',
  'detained',
  'astray',
  'arrived',
  'sent',
  'inside',
  'tried',
] as const;

export type Stage = (typeof STAGES)[number];

export interface Watch {
  name: string;
  packets: Packet[];
  /** The sender's addresses. */
  sources: string[];
  /** Nobody else sends from those addresses, so every packet from a stream's port is ours. */
  alone?: boolean;
  /** After this, the table leaves streams alone, since the addresses may be given to another. Null for never. */
  seconds: number | null;
  /** The table belongs to the process that adds it: no other can change it, and it ends with that process. */
  owned?: boolean;
  /** Resolvers that only pass a query on. They get theirs, and it is caught again behind them. */
  forwarders: string[];
}

/** Before connection tracking and every usual chain; just before source NAT; and after every usual chain. */
const [FIRST, BEFORE_NAT, LAST] = [-450, 90, 2_000_000_000];

/** As in probes/src/sockets.c. It is less than an ordinary link gives, and a firewall can only lower it. */
const MARKING_MSS = 1100;

const OPENING = 'tcp flags & (syn | ack) == syn';
const CONTINUING = 'tcp flags & (syn | ack) != syn';
const UNMARKED = `tcp option maxseg size > ${MARKING_MSS}`;

/** The kernel may give one of our ports to anybody. These rules let such a stream go. */
const SPARING_OTHERS = [`${CONTINUING} accept`, `${UNMARKED} accept`];

interface Chain {
  hook: 'prerouting' | 'input' | 'output' | 'postrouting';
  priority: number;
  /** Each names what the chain leaves alone. */
  spares?: string[];
  /** A packet counts for the first that fits. */
  counts(packet: Packet): [condition: string, stage: Stage][];
  /** What then becomes of it, in a chain of its own, so that no other run's table can take a packet before it is counted. */
  ends?: string[];
}

const family = (address: string): string => (isIPv6(address) ? 'ip6' : 'ip');
const to = (address: string): string => `${family(unmapped(address))} daddr ${unmapped(address)}`;
const always = (stage: Stage) => (): [string, Stage][] => [['', stage]];
const whether =
  (asAimed: Stage, otherwise: Stage) =>
  ({ address }: Packet): [string, Stage][] => [
    [to(address), asAimed],
    ['', otherwise],
  ];

function matchOf({ protocol, from, mark }: Packet): string {
  if (protocol === 'tcp') return `tcp sport ${from}`;
  const where = protocol === 'udp' ? 'udp @th,160,128' : '{ icmp, ipv6-icmp } @th,64,128';
  return `meta l4proto ${where} 0x${mark.toString('hex')}`;
}

function table(
  kind: 'inet' | 'bridge',
  { name, packets, sources, alone, seconds, owned }: Watch,
  chains: Chain[],
  more = '',
): string {
  const sets = ['ip', 'ip6'].map((version) => {
    const own = sources.filter((one) => family(one) === version);
    const elements = seconds === null ? own : own.map((one) => `${one} timeout ${seconds}s`);
    const filled = elements.length > 0 ? `elements = { ${elements.join(', ')} };` : '';
    return `set from_${version} { type ipv${version === 'ip' ? 4 : 6}_addr; flags timeout; ${filled} }`;
  });
  const hooked = ({ hook, spares = [] }: Chain, priority: number, title: string, rules: string[]): string[] => [
    `chain ${title} {`,
    ...spares.map((spared) => `${spared} accept`),
    ...rules,
    `}\nchain ${title}_hook { type filter hook ${hook} priority ${priority};`,
    `meta l4proto { udp, icmp, ipv6-icmp } goto ${title}`,
    ...(alone ? [] : SPARING_OTHERS),
    ...['ip', 'ip6'].map((version) => `${version} saddr @from_${version} goto ${title}`),
    '}',
  ];
  const texts = chains.flatMap((chain) => {
    const counting = packets.flatMap((packet, index) =>
      chain
        .counts(packet)
        .map(([when, stage]) => `${matchOf(packet)} ${when} counter accept comment "${stage} ${index}"`),
    );
    const ending = packets.flatMap((packet) => chain.ends?.map((end) => `${matchOf(packet)} ${end}`) ?? []);
    return [
      ...hooked(chain, chain.priority, `count_${chain.hook}`, counting),
      ...(chain.ends ? hooked(chain, chain.priority + 1, `end_${chain.hook}`, ending) : []),
    ];
  });
  return [`table ${kind} ${name} {`, owned ? 'flags owner' : '', ...sets, ...texts, more, '}\n'].join('\n');
}

const arrival: Chain = { hook: 'prerouting', priority: FIRST, spares: ['iif lo'], counts: always('arrived') };
const attempt: Chain = { hook: 'output', priority: FIRST, counts: always('tried') };

/** A resolver that is refused tries its next server at once, while the table is still there. */
const delivery = ({ forwarders }: Watch, counts: Chain['counts']): Chain => ({
  hook: 'input',
  priority: LAST,
  spares: forwarders.map((address) => `meta l4proto udp ${to(address)}`),
  counts,
  ends: ['iif lo meta l4proto udp reject', 'drop'],
});

const departure: Chain = {
  hook: 'postrouting',
  priority: BEFORE_NAT,
  spares: ['oif lo'],
  counts: whether('passed', 'redirected'),
  ends: ['drop'],
};

/**
 * For the sender's namespace. A firewall's SYN proxy may answer a stream of ours, which then sends unmarked packets. They
 * are dropped until somebody else opens a stream between the same ports.
 */
function afterOpening({ packets }: Watch): string {
  const ports = packets.flatMap(({ protocol, from }) => (protocol === 'tcp' ? from : []));
  if (ports.length === 0) return '';
  const stream = 'meta nfproto . tcp sport . tcp dport';
  return [
    'set opened { type nf_proto . inet_service . inet_service; flags dynamic; size 65535; }',
    `chain after_opening { type filter hook output priority ${FIRST};`,
    `tcp sport != { ${ports.join(', ')} } accept`,
    `${OPENING} ${UNMARKED} delete @opened { ${stream} }`,
    `${OPENING} ${UNMARKED} accept`,
    `${OPENING} add @opened { ${stream} }`,
    `${CONTINUING} ${stream} @opened drop`,
    '}',
  ].join('\n');
}

/** For a sandbox on the host's own network. */
export const sharedTable = (watch: Watch): string =>
  table('inet', watch, [attempt, departure, delivery(watch, whether('delivered', 'diverted'))], afterOpening(watch));

export const hostTable = (watch: Watch): string =>
  table('inet', watch, [arrival, departure, delivery(watch, whether('delivered', 'diverted'))]);

/** For a namespace with no way out, where nothing needs dropping. */
export const arrivalTable = (watch: Watch): string => table('inet', watch, [arrival]);

export const bridgeTable = (watch: Watch): string =>
  table('bridge', watch, [arrival, { ...departure, spares: [], counts: always('bridged') }]);

/** In the sandbox's namespace. Packets leave only by `links`, and only in a form that the host's table knows. */
export function sandboxTable(watch: Watch, links: number[]): string {
  const watched = `oif { ${links.join(', ')} } rt ipsec missing`;
  const leaving: Chain = {
    hook: 'postrouting',
    priority: LAST,
    spares: ['oif lo'],
    counts: () => [
      [watched, 'sent'],
      ['', 'astray'],
    ],
    ends: [`${watched} accept`, 'drop'],
  };
  const disguised = watch.packets.flatMap(({ protocol, from }, index) => {
    if (protocol !== 'tcp') return [];
    const [ours, end] = [`meta l4proto tcp ct original proto-src ${from}`, `counter drop comment "astray ${index}"`];
    return ['ip saddr != @from_ip', 'ip6 saddr != @from_ip6', `tcp sport != ${from}`].map(
      (change) => `ct direction original ${ours} ${change} ${end}`,
    );
  });
  const guard = [
    `chain guard { type filter hook postrouting priority ${LAST - 1};`,
    'oif lo accept',
    ...SPARING_OTHERS,
    ...disguised,
    '}',
    afterOpening(watch),
  ];
  return table('inet', watch, [attempt, leaving, delivery(watch, whether('inside', 'detained'))], guard.join('\n'));
}

/** On the host, for a visitor's packets: they may go on only by the `ways` to the sandbox. */
export function visitorTable(watch: Watch, ways: number[]): string {
  const toSandbox = ({ address }: Packet): string => `oif { ${ways.join(', ')} } ${to(address)}`;
  const addresses = [...new Set(watch.packets.map(toSandbox))];
  const onward: Chain = {
    ...departure,
    counts: (packet) => [
      [toSandbox(packet), 'sent'],
      ['', 'redirected'],
    ],
    ends: [...addresses.map((way) => `${way} accept`), 'drop'],
  };
  const taken = delivery(watch, always('diverted'));
  return table('inet', watch, [{ ...arrival, counts: always('tried') }, onward, taken]);
}

/** In the sandbox's namespace, for a visitor's packets. Nothing that listens there gets one. */
export const visitedTable = (watch: Watch): string =>
  table('inet', watch, [arrival, delivery(watch, always('delivered')), { ...departure, counts: always('redirected') }]);
