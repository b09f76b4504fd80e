// The flags of a container. Two flags in one slot set the same thing, so one replaces the other.

import type { Settings } from '../../../base/json.ts';
import { at, listOf, recordOf, textOf, wordsOf } from '../../../base/json.ts';
import type { Dialect } from '../../../contract/names.ts';
import { resolved } from '../../../settings/mounts.ts';
import type { InHand } from '../../backend.ts';
import { type EngineFlag, parseEngineCommand } from '../command-line.ts';

export const flag = (name: string, value: string | number | null = null): EngineFlag => ({
  name,
  value: value === null ? null : String(value),
});

/** Where a flag mounts something, if it does. */
export function pointOf({ name, value }: EngineFlag): string | undefined {
  const [first, second] = (value ?? '').split(':');
  if (name === 'tmpfs') return first;
  if (name === 'volume') return second?.startsWith('/') ? second : first;
  return name === 'mount' ? /(?:^|,)"?(?:target|dst|destination)=([^,"]*)/.exec(value ?? '')?.[1] : undefined;
}

const KEYED = ['env', 'security-opt', 'log-opt', 'ulimit', 'cap-add', 'cap-drop', 'device'];

export function slotOf(one: EngineFlag): string {
  const point = pointOf(one);
  if (point !== undefined) return `mount ${resolved(point)}`;
  return KEYED.includes(one.name) ? `${one.name} ${one.value?.split(/[=:]/)[0]}` : one.name;
}

/** What the engine accepted, as the flags that would give it. */
function acceptedFlags(accepted: Settings): EngineFlag[] {
  const each = (name: string, values: string[]): EngineFlag[] => values.map((value) => flag(name, value));
  const mounts = listOf(at(accepted, 'Mounts')).map(
    (mount) =>
      `type=${textOf(at(mount, 'Type'))},source=${textOf(at(mount, 'Source') ?? '')},target=${textOf(at(mount, 'Target'))}`,
  );
  const memory = Object.entries(recordOf(at(accepted, 'Tmpfs'))).map(
    ([point, options]) => `${point}:${textOf(options)}`,
  );
  const shared = Object.entries({ pid: 'PidMode', ipc: 'IpcMode' }).filter(([, key]) =>
    /^(host$|container:)/.test(textOf(at(accepted, key))),
  );
  return [
    ...each('volume', wordsOf(at(accepted, 'Binds'))),
    ...each('mount', mounts),
    ...each('tmpfs', memory),
    ...each('cap-add', wordsOf(at(accepted, 'CapAdd'))),
    ...each('security-opt', wordsOf(at(accepted, 'SecurityOpt'))),
    ...each(
      'device',
      listOf(at(accepted, 'Devices')).map((device) =>
        ['PathOnHost', 'PathInContainer'].map((key) => textOf(at(device, key))).join(':'),
      ),
    ),
    ...shared.map(([name, key]) => flag(name, textOf(at(accepted, key)))),
    ...(accepted.Privileged ? [flag('privileged')] : []),
    ...(accepted.AutoRemove ? [flag('rm')] : []),
  ];
}

export interface Line {
  flags: EngineFlag[];
  isCompose: boolean;
  dialect: Dialect;
  /** It is a `run`, and not a wrapper that hides one. */
  isSeen: boolean;
  words: string[];
}

/** Null for `exec`, which can set none of this. Compose and a wrapper keep their settings elsewhere. */
export function lineOf({ command, accepted, dialect = 'flags' }: InHand): Line | null {
  const parsed = parseEngineCommand(command, true);
  if (parsed?.action === 'exec') return null;
  const isCompose = Boolean(parsed?.compose);
  const typed = parsed?.flags ?? [];
  const others = parsed && !isCompose ? [] : acceptedFlags(accepted);
  const flags = [...typed, ...others.filter((one) => !typed.some((other) => slotOf(other) === slotOf(one)))];
  return { flags, isCompose, dialect, isSeen: parsed !== null, words: command };
}

export interface ContainerEdit {
  set?: EngineFlag[];
  /** Slots. */
  unset?: string[];
  /** The words of a supervisor. */
  front?: string[];
}

/** A later edit has the last word on a slot. */
export function edited(flags: EngineFlag[], edits: ContainerEdit[]): EngineFlag[] {
  return edits.reduce((before, { set = [], unset = [] }) => {
    const gone = [...unset, ...set.map(slotOf)];
    return [...before.filter((one) => !gone.includes(slotOf(one))), ...set];
  }, flags);
}
