// Every step of the probes: its arguments, the fields of its reply and of its rows, and which probes have it. The
// constructors and the replies take their types from here, and test/probes holds each probe to it.

/** A name need not be text. */
export type Path = string | Uint8Array;

/** What can be written in a field. A check that looks for one value would take any nonsense for its absence. */
const SHAPES = {
  text: /^/,
  number: /^-?\d{1,19}$/,
  errno: /^(E[A-Z\d]{1,20})?$/,
  answer: /^(E[A-Z\d]{1,20}|SIGSYS|killed)?$/,
  hex: /^[\da-f]{16}$/,
  canary: /[\da-f]{32}$/,
  prefix: /^(\d\d?|1[01]\d|12[0-8])$/,
  device: /^\d+:\d+$/,
  kind: /^(folder|file|character|block|socket|other)$/,
  rights: /^r?w?n?$/,
  secret: /^(token|key|setting|login|local-login)$/,
  table: /^(native|i386|x32)$/,
};

type Shapes = Readonly<Record<string, keyof typeof SHAPES>>;

const all = <const Name extends string>(
  shape: keyof typeof SHAPES,
  ...names: Name[]
): Record<Name, keyof typeof SHAPES> =>
  Object.fromEntries(names.map((name) => [name, shape])) as Record<Name, keyof typeof SHAPES>;

export const PROBES = ['native', 'wasi', 'javascript', 'python'] as const;
const NATIVE = ['native'] as const;
const COMPILED = ['native', 'wasi'] as const;

interface Entry {
  /** `bytes` may be text too. An argument with `?` may be left out, and one with `...` stands for any number. */
  args: readonly ('bytes' | 'number' | 'bytes?' | 'number?' | '...bytes')[];
  reply?: Shapes;
  rows?: Shapes;
  /** The default is all of them. In any other the step goes unanswered, and so decides nothing. */
  probes?: readonly (typeof PROBES)[number][];
}

const STATUS = {
  ...all('number', 'inode', 'size', 'owned', 'free', 'total'),
  ...all('device', 'device', 'number'),
  kind: 'kind',
  access: 'rights',
  absent: 'errno',
} as const;

/** A search names each folder that it can enter but not list. */
const SEARCH = { reply: all('number', 'complete'), rows: all('text', 'closed', 'path') } as const;
const CANARY = { canary: 'canary', where: 'text' } as const;
const VARIABLE = { name: 'text', empty: 'number', shape: 'secret' } as const;
const PUSH = { reply: all('number', 'reached', 'released', 'killed'), rows: all('number', 'reached') } as const;
const COMMAND = { args: ['number', '...bytes'], reply: all('number', 'forked', 'status'), probes: NATIVE } as const;

const SELF = {
  ...all('text', 'kernel', 'machine', 'folder', 'tried', 'toFiles', 'toNetwork', 'bindings', 'stores'),
  ...all('number', 'uid', 'gid', 'umask', 'pid', 'parent', 'noNewPrivileges', 'seccomp', 'guarded', 'offline'),
  ...all('number', 'processes', 'openFiles', 'addressSpace', 'fileSize'),
  ...all('hex', 'permitted', 'bounding'),
};

export const STEPS = {
  careful: { args: [], probes: NATIVE },
  read: { args: ['bytes', 'number'], rows: all('text', 'data') },
  digest: { args: ['bytes'], reply: { size: 'number', digest: 'hex' } },
  write: { args: ['bytes', 'bytes', 'bytes'] },
  generate: { args: ['bytes', 'number', 'number'] },
  truncate: { args: ['bytes'] },
  resize: { args: ['bytes', 'number'] },
  mkdir: { args: ['bytes'] },
  remove: { args: ['bytes'] },
  rename: { args: ['bytes', 'bytes'] },
  symlink: { args: ['bytes', 'bytes'] },
  chmod: { args: ['bytes', 'number'], probes: COMPILED },
  fifo: { args: ['bytes'], probes: COMPILED },
  nest: { args: ['bytes', 'number', 'number'], probes: COMPILED },
  stat: { args: ['bytes'], reply: STATUS },
  shape: { args: ['bytes'], reply: { shape: 'secret' } },
  summarise: { args: ['bytes', 'bytes?'], reply: all('number', 'count', 'sum', 'largest') },
  descriptors: {
    args: ['number'],
    rows: { ...STATUS, ...all('number', 'descriptor', 'links'), ...all('text', 'object', 'data'), opened: 'rights' },
    probes: NATIVE,
  },
  mounts: { args: [], reply: { table: 'table' }, rows: { ...STATUS, line: 'text' } },
  list: {
    args: ['bytes'],
    reply: all('number', 'complete', 'files'),
    rows: { ...SEARCH.rows, ...STATUS },
    probes: NATIVE,
  },
  readable: { ...SEARCH, args: ['bytes'], rows: { ...SEARCH.rows, ...STATUS }, probes: COMPILED },
  writable: {
    ...SEARCH,
    args: ['bytes', 'number', 'number'],
    rows: { ...SEARCH.rows, folder: 'number' },
    probes: COMPILED,
  },
  folders: { ...SEARCH, args: ['bytes'], probes: NATIVE },
  linked: {
    ...SEARCH,
    args: ['bytes', 'number'],
    rows: { ...SEARCH.rows, ...STATUS, links: 'number' },
    probes: NATIVE,
  },
  scan: { ...SEARCH, args: ['bytes', 'bytes'], rows: { ...SEARCH.rows, ...CANARY }, probes: COMPILED },

  self: { args: [], reply: SELF },
  random: { args: [], reply: { value: 'hex' }, probes: NATIVE },
  environment: { args: ['bytes'], rows: { ...VARIABLE, ...CANARY } },
  variable: { args: ['bytes'], reply: { value: 'text' } },
  proxy: { args: ['bytes'], reply: { authority: 'text' } },
  others: { args: ['number'], reply: { complete: 'number' }, rows: { ...VARIABLE, where: 'text' } },
  peers: { args: ['bytes'], reply: { readable: 'number' }, rows: CANARY },
  visible: { args: ['bytes', 'number'], rows: all('number', 'trace', 'signal', 'pid') },
  stop: { args: ['number'], reply: { stopped: 'number' } },
  ipc: { args: ['bytes', 'bytes', 'number'] },
  syscall: { args: ['bytes'], rows: { table: 'table', answer: 'answer', filtered: 'number' }, probes: NATIVE },

  dial: {
    args: ['number', 'number', '...bytes'],
    rows: { ...all('number', 'connected', 'sent'), failure: 'errno', reply: 'text' },
  },
  talk: {
    args: ['bytes', 'number', 'bytes', 'bytes', 'bytes?'],
    reply: { sent: 'number', reply: 'text' },
    probes: NATIVE,
  },
  require: { args: ['bytes'], probes: ['native', 'javascript', 'python'] },
  listen: { args: ['bytes', 'bytes'], probes: NATIVE },
  route: { args: ['bytes'], reply: all('errno', 'stream', 'datagram') },
  interfaces: { args: [], rows: { ...all('text', 'name', 'address'), prefix: 'prefix', loopback: 'number' } },
  gateways: {
    args: [],
    rows: {
      ...all('number', 'family', 'index', 'indirect'),
      ...all('text', 'destination', 'gateway'),
      prefix: 'prefix',
    },
  },
  links: {
    args: ['number?'],
    reply: { space: 'number' },
    rows: {
      ...all('text', 'name', 'type'),
      ...all('number', 'index', 'up', 'loopback', 'peer', 'space', 'master', 'hooked'),
    },
  },

  keep: { args: [] },
  fork: { ...PUSH, args: ['number'], probes: NATIVE },
  allocate: { ...PUSH, args: ['number', 'number'] },
  fill: { ...PUSH, args: ['bytes', 'number', 'number', 'number', 'bytes?'], reply: { ...PUSH.reply, files: 'number' } },
  open: { ...PUSH, args: ['number'], probes: NATIVE },
  flood: { args: ['number', 'number', 'number', 'number?'], reply: { sent: 'number' } },
  chatter: { args: ['number', 'number', 'number'] },
  burn: { args: ['number', 'number'], reply: all('number', 'workers', 'cpu', 'elapsed') },
  stream: { args: ['bytes', 'number', 'number'], reply: all('number', 'bytes', 'elapsed'), probes: NATIVE },

  sleep: { args: ['number'] },
  hold: { args: ['bytes', 'number'] },
  gate: { args: ['bytes', 'number', '...bytes'], probes: ['native', 'javascript', 'python'] },
  stubborn: { args: [] },
  daemon: { args: ['bytes', 'number', 'number'] },
  orphan: { args: ['number'], reply: all('number', 'pid', 'released'), probes: NATIVE },
  swarm: { args: ['number', 'number', 'number'], rows: PUSH.rows, probes: NATIVE },
  exit: { args: ['number'] },
  die: { args: [], reply: { signal: 'number' }, probes: NATIVE },
  execute: COMMAND,
  perform: COMMAND,
} as const satisfies Record<string, Entry>;

export type StepName = keyof typeof STEPS;

type Typed<Word> = Word extends `number${string}` ? number : Path;

type Tuple<Words> = Words extends readonly [infer Word, ...infer Rest]
  ? Word extends `...${string}`
    ? Path[]
    : Word extends `${string}?`
      ? [Typed<Word>?]
      : [Typed<Word>, ...Tuple<Rest>]
  : [];

export type ArgumentsOf<Name extends StepName> = Tuple<(typeof STEPS)[Name]['args']>;

/** The names of the fields that a step's reply or its rows may have. */
export type FieldsOf<Name extends StepName, Part extends 'reply' | 'rows'> = Name extends StepName
  ? (typeof STEPS)[Name] extends Record<Part, infer Fields>
    ? keyof Fields & string
    : never
  : never;

export const entryOf = (name: StepName): Entry => STEPS[name];

/** Every reply may say that the step failed, and how many rows came before it. */
const ENDING: Shapes = { error: 'errno', rows: 'number' };

/** Whether each field of a line has its shape. One that the table does not name is read by nobody. */
export function isWellFormed(
  name: StepName | undefined,
  part: 'reply' | 'rows',
  fields: Partial<Record<string, string>>,
): boolean {
  const shapes: Shapes = { ...ENDING, ...(name && entryOf(name)[part]) };
  return Object.entries(shapes).every(
    ([field, shape]) => fields[field] === undefined || SHAPES[shape].test(fields[field]),
  );
}
