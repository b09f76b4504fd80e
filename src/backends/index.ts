import type { SandboxSettings } from '../contract/types.ts';
import { UsageError } from '../errors.ts';
import type { Backend, BackendSetting } from './backend.ts';
import { CommandBackend } from './command/backend.ts';
import { EngineBackend } from './engine/backend.ts';
import { parseEngineCommand } from './engine/command-line.ts';

/** `docker run` and `podman run` get the engine backend; anything else is a command. */
export function selectBackend(choice: SandboxSettings['backend'], setting: BackendSetting): Backend {
  const parsed = choice === 'command' ? null : parseEngineCommand(setting.command, choice === 'engine');
  if (parsed) return new EngineBackend(parsed, setting);
  if (choice === 'engine')
    throw new UsageError('sandbox.backend is "engine", but the command has no "docker run" in it');
  return new CommandBackend(setting);
}
