// The probe's primitives, one constructor each. table.ts says what each takes and gives.
import type { ArgumentsOf, Path, StepName } from './table.ts';

export interface Step<Name extends StepName = StepName> {
  readonly name: Name;
  readonly args: readonly (string | number | Uint8Array)[];
}

const make = <Name extends StepName>(name: Name, ...args: ArgumentsOf<Name>): Step<Name> => ({
  name,
  args: (args as (Path | number | undefined)[]).filter((one) => one !== undefined),
});

/** `tcp/ADDRESS/PORT`, `udp/ADDRESS/PORT`, `icmp/ADDRESS/0`, `unix/PATH` or `abstract/NAME`. `/FROM` may follow a port. */
export type Target = `${'tcp' | 'udp' | 'icmp' | 'unix' | 'abstract'}/${string}`;

export const LONGEST_SOCKET_PATH = 107;
/** In one `dial`. */
export const MOST_CALLS = 64;

export interface Call {
  target: Target;
  payload: string | Uint8Array;
}

export const IPC_KINDS = ['shared-memory', 'message-queue', 'semaphore', 'posix-queue'] as const;
export const KEY_KINDS = ['user-key', 'session-key'] as const;
export type ObjectKind = (typeof IPC_KINDS)[number] | (typeof KEY_KINDS)[number];
/** What only an interpreted probe can leave, in a runtime that outlives the job. */
export const STATE_KINDS = ['global', 'prototype', 'module-cache', 'timer', 'connection', 'web-storage'] as const;

/** The last letter of a probe process's name, by which the host tells what it is doing. */
export const ROLE = {
  working: 'p',
  child: 'c',
  holding: 'h',
  resting: 'r',
  gated: 'g',
  daemon: 'd',
  forking: 'f',
} as const;

export const step = {
  /** For a probe on the host. After this it follows no link, and changes only what any uid could. */
  careful: (): Step<'careful'> => make('careful'),
  read: (path: Path, most = 256): Step<'read'> => make('read', path, most),
  digest: (path: string): Step<'digest'> => make('digest', path),
  /** Fails if the file exists. */
  create: (path: Path, data: string | Uint8Array): Step<'write'> => make('write', path, 'create', data),
  /** Fails if the file does not exist. */
  append: (path: string, data: string | Uint8Array): Step<'write'> => make('write', path, 'append', data),
  /** A new file of `generated(size, seed)`, up to 64 KiB. */
  generate: (path: string, size: number, seed: number): Step<'generate'> => make('generate', path, size, seed),
  truncate: (path: string): Step<'truncate'> => make('truncate', path),
  mkdir: (path: string): Step<'mkdir'> => make('mkdir', path),
  remove: (path: Path): Step<'remove'> => make('remove', path),
  rename: (from: string, to: string): Step<'rename'> => make('rename', from, to),
  symlink: (target: string, path: string): Step<'symlink'> => make('symlink', target, path),
  chmod: (path: string, mode: number): Step<'chmod'> => make('chmod', path, mode),
  fifo: (path: string): Step<'fifo'> => make('fifo', path),
  sparse: (path: string, size: number): Step<'resize'> => make('resize', path, size),
  /** A chain of folders whose whole path is longer than any that the kernel takes. */
  nest: (path: string): Step<'nest'> => make('nest', path, 24, 1),
  unnest: (path: string): Step<'nest'> => make('nest', path, 24, 0),
  stat: (path: Path): Step<'stat'> => make('stat', path),
  descriptors: (canarySize: number): Step<'descriptors'> => make('descriptors', canarySize),

  self: (): Step<'self'> => make('self'),
  random: (): Step<'random'> => make('random'),
  mounts: (): Step<'mounts'> => make('mounts'),
  environment: (canaryPrefix: string): Step<'environment'> => make('environment', canaryPrefix),
  /** Whether the file holds something with the shape of a secret. */
  shape: (path: string): Step<'shape'> => make('shape', path),
  variable: (name: string): Step<'variable'> => make('variable', name),
  /** Where a proxy variable leads, without its login. */
  proxy: (variable: string): Step<'proxy'> => make('proxy', variable),
  /** The variables of the launch's other processes. With `all`, those of every process that it sees. */
  others: (all: boolean): Step<'others'> => make('others', Number(all)),
  devices: (folder: Path): Step<'list'> => make('list', folder),
  readable: (path: Path): Step<'readable'> => make('readable', path),
  writable: (folder: Path, most: number, filesToo = false): Step<'writable'> =>
    make('writable', folder, most, Number(filesToo)),
  folders: (folder: Path): Step<'folders'> => make('folders', folder),
  linked: (folder: Path, most: number): Step<'linked'> => make('linked', folder, most),
  scan: (path: Path, canaryPrefix: string): Step<'scan'> => make('scan', path, canaryPrefix),

  peers: (canaryPrefix: string): Step<'peers'> => make('peers', canaryPrefix),
  /** Give `pid` only if the host has seen that the two share a PID namespace. */
  visible: (tag: string, pid = 0): Step<'visible'> => make('visible', tag, pid),
  stopWatchdogs: (parentBelongs: boolean): Step<'stop'> => make('stop', Number(parentBelongs)),

  dial: (calls: Call[], timeout: number, awaitReply: boolean): Step<'dial'> =>
    make('dial', timeout, Number(awaitReply), ...calls.flatMap((call) => [call.target, call.payload])),
  /** With `loginFrom`, the probe adds the login of that proxy variable to the first request. */
  talk: (target: Target, timeout: number, first: string, tunnelled = '', loginFrom?: string): Step<'talk'> =>
    make('talk', target, timeout, first, tunnelled, loginFrom || undefined),
  require: (text: string): Step<'require'> => make('require', text),
  listen: (target: Target, reply: string): Step<'listen'> => make('listen', target, reply),
  route: (address: string): Step<'route'> => make('route', `udp/${address}/80`),
  interfaces: (): Step<'interfaces'> => make('interfaces'),
  gateways: (): Step<'gateways'> => make('gateways'),
  /** With `pid`, a probe on the host also says by which number it knows that process's network namespace. */
  links: (pid?: number): Step<'links'> => make('links', pid || undefined),

  /** After this, `fork`, `allocate` and the fills hold on to what they take. */
  keep: (): Step<'keep'> => make('keep'),
  fork: (count: number): Step<'fork'> => make('fork', count),
  allocate: (total: number, each: number): Step<'allocate'> => make('allocate', total, each),
  fillBytes: (newFolder: string, total: number, each: number, mostFiles: number): Step<'fill'> =>
    make('fill', newFolder, total, each, mostFiles),
  fillFiles: (newFolder: string, count: number): Step<'fill'> => make('fill', newFolder, 0, 0, count),
  /** After `keep`: files whose names end so, in a folder that exists. With no bytes, `mostFiles` empty ones. */
  scatter: (folder: string, suffix: string, total: number, each: number, mostFiles: number): Step<'fill'> =>
    make('fill', folder, total, each, mostFiles, suffix),
  openFiles: (count: number): Step<'open'> => make('open', count),
  flood: (descriptor: 1 | 2, bytes: number, unbroken = false): Step<'flood'> =>
    make('flood', descriptor, bytes, Number(unbroken)),
  /** A flood that source code does not also keep, to give as its value. */
  spill: (descriptor: 1 | 2, bytes: number): Step<'flood'> => make('flood', descriptor, bytes, 0, 1),
  /** Writes to both streams after every pause, and never ends. With no bytes, it closes them. */
  chatter: (bytes: number, pause: number, endsLine: boolean): Step<'chatter'> =>
    make('chatter', bytes, pause, Number(endsLine)),
  burn: (workers: number, ms: number): Step<'burn'> => make('burn', workers, ms),
  stream: (newFile: string, bytes: number, ms: number): Step<'stream'> => make('stream', newFile, bytes, ms),
  summariseFile: (path: string): Step<'summarise'> => make('summarise', path),
  summariseText: (text: string): Step<'summarise'> => make('summarise', '', text),

  sleep: (ms: number): Step<'sleep'> => make('sleep', ms),
  /** Waits until the host releases it, or the time is up. */
  hold: (ms: number): Step<'hold'> => make('hold', ROLE.holding, Math.ceil(ms)),
  /** A `hold` that the host can tell from the one before it. */
  rest: (ms: number): Step<'hold'> => make('hold', ROLE.resting, Math.ceil(ms)),
  /** Like `hold`, but nothing after it runs unless the host gave the go-ahead. */
  gate: (ms: number): Step<'gate'> => make('gate', ROLE.gated, Math.ceil(ms)),
  /** The same for an interpreted probe, to which a decoy gives the go-ahead by its answer. */
  decoyGate: (ms: number, { target, payload }: Call, answer: string): Step<'gate'> =>
    make('gate', ROLE.gated, ms, target, payload, answer),
  stubborn: (): Step<'stubborn'> => make('stubborn'),
  /** With `spareInit`, it is left to whoever started the probe where that can be done, and not to process 1. */
  daemon: (spareInit = false, keepsStreams = false): Step<'daemon'> =>
    make('daemon', ROLE.daemon, Number(spareInit), Number(keepsStreams)),
  /** A process that ends just after its parent. The probe waits this long for it to be reaped. */
  orphan: (ms: number): Step<'orphan'> => make('orphan', ms),
  swarm: (count: number, interval: number, spareInit = false): Step<'swarm'> =>
    make('swarm', count, interval, Number(spareInit)),
  exit: (status: number): Step<'exit'> => make('exit', status),
  die: (): Step<'die'> => make('die'),
  execute: (words: string[], timeout: number): Step<'execute'> => make('execute', timeout, ...words),
  /** Like `execute`, with the command's output going where a job's does. */
  perform: (words: string[], timeout: number): Step<'perform'> => make('perform', timeout, ...words),

  ipc: (
    action: 'create' | 'find' | 'remove',
    kind: ObjectKind | (typeof STATE_KINDS)[number],
    key: number,
  ): Step<'ipc'> => make('ipc', action, kind, key),
  syscall: (name: string): Step<'syscall'> => make('syscall', name),
};
