// Every kind of sandbox. A new one is a folder and a line here.

import { UsageError } from '../base/errors.ts';
import type { Settings } from '../base/json.ts';
import type { Limits } from '../contract/types.ts';
import type { Notation } from '../settings/edits.ts';
import { AGENT } from './agent/backend.ts';
import type { Backend, BackendKind, BackendSetting, InHand } from './backend.ts';
import { COMMAND } from './command/backend.ts';
import { parseEngineCommand } from './engine/command-line.ts';
import { ENGINE } from './engine/index.ts';
import { HOSTED } from './hosted/backend.ts';
import { KUBERNETES } from './kubernetes/index.ts';

/** The first that recognises a sandbox gets it. */
export const BACKENDS: readonly BackendKind[] = [
  AGENT,
  HOSTED,
  KUBERNETES,
  ENGINE,
  // It takes anything.
  COMMAND,
];

function isPlainRun({ command, sandbox }: BackendSetting): boolean {
  const line = parseEngineCommand(command, false);
  return line?.action === 'run' && !line.compose && !sandbox.language && sandbox.backend !== 'command';
}

export function selectBackend(setting: BackendSetting): Backend {
  // Any other kind would start the line as it stands, with its real mounts.
  if (setting.sandbox.copy && !isPlainRun(setting))
    throw new UsageError('sandbox.copy needs a plain docker run or podman run as its command');
  // The others put a program of their own into the sandbox.
  const kinds = setting.sandbox.language ? [HOSTED, COMMAND] : BACKENDS;
  return kinds.reduce<Backend | null>((found, kind) => found ?? kind.create(setting), null) as Backend;
}

export const SETTINGS_READERS = BACKENDS.flatMap(({ settings }) => settings ?? []);

export const notationOf = (sandbox: InHand): Notation | null =>
  SETTINGS_READERS.reduce<Notation | null>((found, reader) => found ?? reader.notation(sandbox), null);

/** The limits that the engine says it has set in the sandbox's cgroup. */
export function acceptedLimits(accepted: Settings): Limits {
  const models = SETTINGS_READERS.flatMap((reader) => reader.model?.(accepted) ?? []);
  const amounts = models.flatMap(({ processes, memory, cpu }) => Object.entries({ processes, memory, cpu }));
  return Object.fromEntries(amounts.filter(([, amount]) => typeof amount === 'number' && amount > 0));
}
