// What the probe can write in each field. A check that looks for one value would take any nonsense for its absence.

const SHAPES: [string, RegExp][] = [
  [
    `bytes complete connected count cpu descriptor elapsed empty family files filtered forked free gid inode killed largest
    links loopback noNewPrivileges owned parent pid reached readable released rows seccomp sent signal size status stopped sum
    total trace uid umask workers hooked index indirect master peer space up`,
    /^-?\d{1,19}$/,
  ],
  ['absent datagram error failure stream', /^(E[A-Z\d]{1,20})?$/],
  ['answer', /^(E[A-Z\d]{1,20}|SIGSYS|killed)?$/],
  ['bounding digest permitted', /^[\da-f]{16}$/],
  ['canary', /[\da-f]{32}$/],
  ['prefix', /^(\d\d?|1[01]\d|12[0-8])$/],
  ['device number', /^\d+:\d+$/],
  ['kind', /^(folder|file|character|block|socket|other)$/],
  ['access opened', /^r?w?n?$/],
  ['shape', /^(token|key|setting|login|local-login)$/],
  ['table', /^(native|i386|x32)$/],
];

const SHAPE_OF = new Map(SHAPES.flatMap(([names, shape]) => names.split(/\s+/).map((name) => [name, shape] as const)));

/** Any other field is free text. */
export const isWellFormed = (fields: Record<string, string | undefined>): boolean =>
  Object.entries(fields).every(([name, value = '']) => SHAPE_OF.get(name)?.test(value) ?? true);
