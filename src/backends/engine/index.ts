import { UsageError } from '../../errors.ts';
import type { Backend, BackendSetting } from '../backend.ts';
import { EngineBackend } from './backend.ts';
import { parseEngineCommand } from './command-line.ts';

/** For `docker run` and `podman run`. */
export function engineBackend(setting: BackendSetting): Backend | null {
  const demanded = setting.sandbox.backend === 'engine';
  const parsed = parseEngineCommand(setting.command, demanded);
  if (parsed) return new EngineBackend(parsed, setting);
  if (demanded) throw new UsageError('sandbox.backend is "engine", but the command has no "docker run" in it');
  return null;
}
