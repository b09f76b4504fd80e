// A missing credential or a broken module is bad configuration, and is refused before anything is started.

import { UsageError } from '../../base/errors.ts';
import { variableValues } from '../../contract/template.ts';
import type { SandboxSettings } from '../../contract/types.ts';
import { loadSandboxModule } from '../module/load.ts';
import { explainer } from './explain.ts';

export async function requireReady(sandbox: SandboxSettings, cwd: string): Promise<void> {
  const [module, command] = [sandbox.module, sandbox.command ?? []];
  const unset = Object.entries(variableValues(command, process.env)).flatMap(([name, value]) =>
    value ? [] : name.slice('env.'.length),
  );
  if (unset.length > 0) {
    const key = module ? 'sandbox.options' : 'sandbox.http';
    throw new UsageError(`${key} needs ${unset.join(' and ')} from the environment, where it is unset or empty`);
  }
  if (!module) return;
  await loadSandboxModule(module).catch(async (error: unknown) => {
    throw new UsageError(explainer(command, cwd)(error));
  });
}
