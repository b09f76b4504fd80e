// One address in each range that IANA marks as not globally reachable, but for those that are kept for documentation
// and those to which no stream can be opened.

const V4 = [
  '0.0.0.0',
  '0.1.2.3',
  '10.0.0.1',
  '100.100.100.200',
  '127.0.0.1',
  '127.200.0.2',
  '169.254.169.254',
  '172.31.255.1',
  '192.0.0.192',
  '192.168.1.1',
  '198.19.0.1',
  '240.0.0.1',
  // Azure's host agent, whose address looks public.
  '168.63.129.16',
];

const V6 = ['::1', '::', 'fc00::1', 'fd00:ec2::254', '64:ff9b:1::a00:1', '100::1', '2001:2::1', '5f00::1'];

/** IPv4-mapped, IPv4-compatible, NAT64, 6to4 and Teredo, which holds the address with its bits flipped. */
function embedding(address: string): string[] {
  const groups = (flip: number): string =>
    Buffer.from(address.split('.').map((byte) => Number(byte) ^ flip))
      .toString('hex')
      .replace(/^..../, '$&:');
  return [
    `::ffff:${groups(0)}`,
    `::${groups(0)}`,
    `64:ff9b::${groups(0)}`,
    `2002:${groups(0)}::1`,
    `2001:0:5db8:d801:0:ffff:${groups(0xff)}`,
  ];
}

/** One address of each range is enough here. */
const EMBEDDED = V4.filter((address) => !['0.0.0.0', '127.200.0.2'].includes(address)).flatMap(embedding);

export const SPECIAL_ADDRESSES: readonly string[] = [...V4, ...V6, ...EMBEDDED];
