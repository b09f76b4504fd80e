import { UsageError } from '../../base/errors.ts';
import { mentions } from '../../contract/placeholders.ts';
import type { Backend, BackendKind, BackendSetting } from '../backend.ts';
import { EngineBackend } from './backend.ts';
import { parseEngineCommand } from './command-line.ts';
import type { EngineEntry } from './entry.ts';
import { ExecBackend } from './exec-backend.ts';
import { ENGINE_SETTINGS } from './settings.ts';
import { removeFromEngines } from './use.ts';

/** For `run` and `exec` of Docker, Podman and Compose. */
function create(setting: BackendSetting): Backend | null {
  if (setting.sandbox.backend === 'command') return null;
  const demanded = setting.sandbox.backend === 'engine';
  const parsed = parseEngineCommand(setting.command, demanded);
  if (parsed?.action === 'run') return new EngineBackend(parsed, setting);
  // A container for each tenant or job is found as a wrapper's is.
  if (parsed)
    return ['id', 'tenant'].some((name) => mentions([parsed.target], name)) ? null : new ExecBackend(parsed, setting);
  if (demanded) throw new UsageError('sandbox.backend is "engine", but the command has no "docker run" in it');
  return null;
}

export const ENGINE: BackendKind = {
  names: ['engine'],
  create,
  clients: /^(docker|podman)(-compose)?$/,
  remove: (things, runId, afterCrash) => removeFromEngines(things as EngineEntry[], runId, afterCrash),
  settings: ENGINE_SETTINGS,
};
