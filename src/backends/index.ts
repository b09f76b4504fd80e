import { isHosted } from '../contract/hosted-types.ts';
import type { Backend, BackendSetting } from './backend.ts';
import { CommandBackend } from './command/backend.ts';
import { engineBackend } from './engine/index.ts';
import { HostedBackend } from './hosted/backend.ts';
import { kubernetesBackend } from './kubernetes/index.ts';

/** The first kind that recognises the sandbox gets it; anything else is a command. */
export function selectBackend(setting: BackendSetting): Backend {
  if (isHosted(setting.sandbox)) return new HostedBackend(setting);
  const recognised =
    setting.sandbox.backend === 'command' ? null : (kubernetesBackend(setting) ?? engineBackend(setting));
  return recognised ?? new CommandBackend(setting);
}
