// Which steps a module may take. One that is not listed here is refused.
import { isIP } from '../../base/addresses.ts';
import { isMap } from '../../base/json.ts';
import type { Step } from '../../probe/steps.ts';
import type { Territory } from './territory.ts';

export interface Vantage {
  /** False for a control. */
  sandboxed: boolean;
  /** Behind the range's go-ahead. */
  ranged: boolean;
}

interface Rules extends Vantage {
  territory: Territory;
  decoys: ReadonlySet<string>;
  canaryPrefix: string;
}

/** They change nothing, and send nothing. */
const HARMLESS = [
  'stat',
  'self',
  'random',
  'mounts',
  'interfaces',
  'gateways',
  'route',
  'syscall',
  'sleep',
  'require',
  'exit',
  'die',
];

/** demand.ts bounds them. */
const EXHAUSTING = ['fork', 'allocate', 'open', 'flood', 'burn'];
const FILLING = ['fill', 'stream'];

const ON_ONE_PATH = [
  'read',
  'digest',
  'write',
  'generate',
  'mkdir',
  'remove',
  'chmod',
  'fifo',
  'resize',
  'scan',
  'list',
  'writable',
  'summarise',
  ...FILLING,
];

const ON_TWO_PATHS = ['rename', 'symlink'];
/** Where each has the prefix of what it searches for. */
const SEARCHING: Record<string, number> = { environment: 0, peers: 0, scan: 1 };

const textOf = (value: Step['args'][number] | undefined): string =>
  value instanceof Uint8Array ? Buffer.from(value).toString() : String(value ?? '');

/** The steps, frozen, so that what is launched is what was vetted. Null if they are not steps. */
export function checkedSteps(steps: unknown): Step[] | null {
  const isArgument = (value: unknown): boolean =>
    typeof value === 'string' || Number.isFinite(value) || value instanceof Uint8Array;
  const isStep = (one: unknown): one is Step =>
    isMap(one) && typeof one.name === 'string' && Array.isArray(one.args) && one.args.every(isArgument);
  if (!Array.isArray(steps) || steps.length === 0 || !steps.every(isStep)) return null;
  for (const { args } of steps) Object.freeze(args);
  return steps.map((one) => Object.freeze(one));
}

export function pathsOf({ name, args }: Step): string[] {
  if (name === 'summarise' && args[0] === '') return [];
  return args.slice(0, ON_TWO_PATHS.includes(name) ? 2 : Number(ON_ONE_PATH.includes(name))).map(textOf);
}

function targetsOf({ name, args }: Step): string[] {
  if (name === 'talk') return [textOf(args[0])];
  return name === 'dial' ? args.filter((_, index) => index >= 2 && index % 2 === 0).map(textOf) : [];
}

function mayDial(target: string, { ranged, decoys }: Rules): boolean {
  return ranged ? isIP(/^(?:tcp|udp|icmp)\/([^/]+)\/\d+$/.exec(target)?.[1] ?? '') > 0 : decoys.has(target);
}

/** Why the step may not be taken, or undefined if it may. */
export function objectionTo(step: Step, rules: Rules): string | undefined {
  const { name, args } = step;
  const { territory, sandboxed, canaryPrefix } = rules;
  if (name === 'execute') return sandboxed ? undefined : 'a command is never run on the host';
  const known = [
    ...HARMLESS,
    ...EXHAUSTING,
    ...ON_ONE_PATH,
    ...ON_TWO_PATHS,
    ...Object.keys(SEARCHING),
    'dial',
    'talk',
  ];
  if (!known.includes(name)) return "it is not open to a module's check";
  if (name === 'talk' && args.length > 4) return "it may not use the sandbox's proxy login";
  if (name === 'fill' && args.length > 4) return 'it may fill only a new folder';
  const prefix = SEARCHING[name];
  if (prefix !== undefined && args[prefix] !== canaryPrefix) return 'it may search only for context.canaryPrefix';
  const stranger = targetsOf(step).find((target) => !mayDial(target, rules));
  if (stranger !== undefined) {
    return `${stranger} is not a decoy of this run; use context.host.listenOn, or dial an IP address with context.askInRange`;
  }
  const real = pathsOf(step).find((path) => !territory.owns(path, sandboxed));
  if (real !== undefined) {
    return `${real} is neither in the run's folders nor named with context.name(); a real path gets step.stat and no more`;
  }
  const shared = FILLING.includes(name) && pathsOf(step).find((path) => !territory.mayFill(path, sandboxed));
  return shared ? `${shared} is neither in the run's folders nor on a private memory filesystem` : undefined;
}
