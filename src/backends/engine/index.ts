import { mentions } from '../../contract/placeholders.ts';
import { UsageError } from '../../errors.ts';
import type { Backend, BackendSetting } from '../backend.ts';
import { EngineBackend } from './backend.ts';
import { parseEngineCommand } from './command-line.ts';
import { ExecBackend } from './exec-backend.ts';

/** For `run` and `exec` of Docker, Podman and Compose. */
export function engineBackend(setting: BackendSetting): Backend | null {
  const demanded = setting.sandbox.backend === 'engine';
  const parsed = parseEngineCommand(setting.command, demanded);
  if (parsed?.action === 'run') return new EngineBackend(parsed, setting);
  // A container for each tenant or job is found as a wrapper's is.
  if (parsed)
    return ['id', 'tenant'].some((name) => mentions([parsed.target], name)) ? null : new ExecBackend(parsed, setting);
  if (demanded) throw new UsageError('sandbox.backend is "engine", but the command has no "docker run" in it');
  return null;
}
