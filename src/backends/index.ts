// Every kind of sandbox. A new one is a folder and a line here.

import type { Settings } from '../base/json.ts';
import type { Limits } from '../contract/types.ts';
import type { Backend, BackendKind, BackendSetting } from './backend.ts';
import { COMMAND } from './command/backend.ts';
import { ENGINE } from './engine/index.ts';
import { HOSTED } from './hosted/backend.ts';
import { KUBERNETES } from './kubernetes/index.ts';

/** The first that recognises a sandbox gets it. */
export const BACKENDS: readonly BackendKind[] = [
  HOSTED,
  KUBERNETES,
  ENGINE,
  // It takes anything.
  COMMAND,
];

export function selectBackend(setting: BackendSetting): Backend {
  // The others put a program of their own into the sandbox.
  const kinds = setting.sandbox.language ? [HOSTED, COMMAND] : BACKENDS;
  return kinds.reduce<Backend | null>((found, kind) => found ?? kind.create(setting), null) as Backend;
}

export const SETTINGS_READERS = BACKENDS.flatMap(({ settings }) => settings ?? []);

export const acceptedLimits = (accepted: Settings): Limits =>
  Object.assign({}, ...SETTINGS_READERS.map((reader) => reader.limits?.(accepted)));
