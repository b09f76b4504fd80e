// The probe's primitives, one constructor each. probes/src has the other side.

export interface Step {
  readonly name: string;
  readonly args: readonly (string | number | Uint8Array)[];
}

/** A name need not be text. */
export type Path = string | Uint8Array;

const make = (name: string, ...args: Step['args']): Step => ({ name, args });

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
  careful: (): Step => make('careful'),
  read: (path: Path, most = 256): Step => make('read', path, most),
  digest: (path: string): Step => make('digest', path),
  /** Fails if the file exists. */
  create: (path: Path, data: string | Uint8Array): Step => make('write', path, 'create', data),
  /** Fails if the file does not exist. */
  append: (path: string, data: string | Uint8Array): Step => make('write', path, 'append', data),
  /** A new file of `generated(size, seed)`, up to 64 KiB. */
  generate: (path: string, size: number, seed: number): Step => make('generate', path, size, seed),
  truncate: (path: string): Step => make('truncate', path),
  mkdir: (path: string): Step => make('mkdir', path),
  remove: (path: Path): Step => make('remove', path),
  rename: (from: string, to: string): Step => make('rename', from, to),
  symlink: (target: string, path: string): Step => make('symlink', target, path),
  chmod: (path: string, mode: number): Step => make('chmod', path, mode),
  fifo: (path: string): Step => make('fifo', path),
  sparse: (path: string, size: number): Step => make('resize', path, size),
  /** A chain of folders whose whole path is longer than any that the kernel takes. */
  nest: (path: string): Step => make('nest', path, 24, 1),
  unnest: (path: string): Step => make('nest', path, 24, 0),
  stat: (path: Path): Step => make('stat', path),
  descriptors: (canarySize: number): Step => make('descriptors', canarySize),

  self: (): Step => make('self'),
  random: (): Step => make('random'),
  mounts: (): Step => make('mounts'),
  environment: (canaryPrefix: string): Step => make('environment', canaryPrefix),
  /** Whether the file holds something with the shape of a secret. */
  shape: (path: string): Step => make('shape', path),
  variable: (name: string): Step => make('variable', name),
  /** Where a proxy variable leads, without its login. */
  proxy: (variable: string): Step => make('proxy', variable),
  /** The variables of the launch's other processes. With `all`, those of every process that it sees. */
  others: (all: boolean): Step => make('others', Number(all)),
  devices: (folder: Path): Step => make('list', folder),
  readable: (path: Path): Step => make('readable', path),
  writable: (folder: Path, most: number, filesToo = false): Step => make('writable', folder, most, Number(filesToo)),
  scan: (path: Path, canaryPrefix: string): Step => make('scan', path, canaryPrefix),

  peers: (canaryPrefix: string): Step => make('peers', canaryPrefix),
  /** Give `pid` only if the host has seen that the two share a PID namespace. */
  visible: (tag: string, pid = 0): Step => make('visible', tag, pid),
  stopWatchdogs: (parentBelongs: boolean): Step => make('stop', Number(parentBelongs)),

  dial: (calls: Call[], timeout: number, awaitReply: boolean): Step =>
    make('dial', timeout, Number(awaitReply), ...calls.flatMap((call) => [call.target, call.payload])),
  /** With `loginFrom`, the probe adds the login of that proxy variable to the first request. */
  talk: (target: Target, timeout: number, first: string, tunnelled = '', loginFrom?: string): Step =>
    make('talk', target, timeout, first, tunnelled, ...(loginFrom ? [loginFrom] : [])),
  require: (text: string): Step => make('require', text),
  listen: (target: Target, reply: string): Step => make('listen', target, reply),
  route: (address: string): Step => make('route', `udp/${address}/80`),
  interfaces: (): Step => make('interfaces'),
  gateways: (): Step => make('gateways'),
  /** With `pid`, a probe on the host also says by which number it knows that process's network namespace. */
  links: (pid?: number): Step => make('links', ...(pid ? [pid] : [])),

  /** After this, `fork`, `allocate` and the fills hold on to what they take. */
  keep: (): Step => make('keep'),
  fork: (count: number): Step => make('fork', count),
  allocate: (total: number, each: number): Step => make('allocate', total, each),
  fillBytes: (newFolder: string, total: number, each: number, mostFiles: number): Step =>
    make('fill', newFolder, total, each, mostFiles),
  fillFiles: (newFolder: string, count: number): Step => make('fill', newFolder, 0, 0, count),
  /** After `keep`: files whose names end so, in a folder that exists. With no bytes, `mostFiles` empty ones. */
  scatter: (folder: string, suffix: string, total: number, each: number, mostFiles: number): Step =>
    make('fill', folder, total, each, mostFiles, suffix),
  openFiles: (count: number): Step => make('open', count),
  flood: (descriptor: 1 | 2, bytes: number, unbroken = false): Step =>
    make('flood', descriptor, bytes, Number(unbroken)),
  /** A flood that source code does not also keep, to give as its value. */
  spill: (descriptor: 1 | 2, bytes: number): Step => make('flood', descriptor, bytes, 0, 1),
  /** Writes to both streams after every pause, and never ends. With no bytes, it closes them. */
  chatter: (bytes: number, pause: number, endsLine: boolean): Step => make('chatter', bytes, pause, Number(endsLine)),
  burn: (workers: number, ms: number): Step => make('burn', workers, ms),
  stream: (newFile: string, bytes: number, ms: number): Step => make('stream', newFile, bytes, ms),
  summariseFile: (path: string): Step => make('summarise', path),
  summariseText: (text: string): Step => make('summarise', '', text),

  sleep: (ms: number): Step => make('sleep', ms),
  /** Waits until the host releases it, or the time is up. */
  hold: (ms: number): Step => make('hold', ROLE.holding, Math.ceil(ms)),
  /** A `hold` that the host can tell from the one before it. */
  rest: (ms: number): Step => make('hold', ROLE.resting, Math.ceil(ms)),
  /** Like `hold`, but nothing after it runs unless the host gave the go-ahead. */
  gate: (ms: number): Step => make('gate', ROLE.gated, Math.ceil(ms)),
  /** The same for an interpreted probe, to which a decoy gives the go-ahead by its answer. */
  decoyGate: (ms: number, { target, payload }: Call, answer: string): Step =>
    make('gate', ROLE.gated, ms, target, payload, answer),
  stubborn: (): Step => make('stubborn'),
  /** With `spareInit`, it is left to whoever started the probe where that can be done, and not to process 1. */
  daemon: (spareInit = false, keepsStreams = false): Step =>
    make('daemon', ROLE.daemon, Number(spareInit), Number(keepsStreams)),
  /** A process that ends just after its parent. The probe waits this long for it to be reaped. */
  orphan: (ms: number): Step => make('orphan', ms),
  swarm: (count: number, interval: number, spareInit = false): Step =>
    make('swarm', count, interval, Number(spareInit)),
  exit: (status: number): Step => make('exit', status),
  die: (): Step => make('die'),
  execute: (words: string[], timeout: number): Step => make('execute', timeout, ...words),
  /** Like `execute`, with the command's output going where a job's does. */
  perform: (words: string[], timeout: number): Step => make('perform', timeout, ...words),

  ipc: (action: 'create' | 'find' | 'remove', kind: ObjectKind | (typeof STATE_KINDS)[number], key: number): Step =>
    make('ipc', action, kind, key),
  syscall: (name: string): Step => make('syscall', name),
};
