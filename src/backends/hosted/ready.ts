// A missing credential or a broken module is bad configuration, and is refused before anything is started.

import { UsageError } from '../../base/errors.ts';
import { hostedKind } from '../../contract/hosted-types.ts';
import { variableValues } from '../../contract/template.ts';
import type { SandboxSettings } from '../../contract/types.ts';
import { loadSandboxModule } from '../module/load.ts';
import { explainer } from './explain.ts';

export async function requireReady(sandbox: SandboxSettings, cwd: string, forInit = false): Promise<void> {
  const [module, command] = [sandbox.module, sandbox.command ?? []];
  const unset = Object.entries(variableValues(command, process.env)).flatMap(([name, value]) =>
    value ? [] : name.slice('env.'.length),
  );
  if (unset.length > 0) {
    const key = module ? 'sandbox.options' : `sandbox.${hostedKind(sandbox)}`;
    throw new UsageError(`${key} needs ${unset.join(' and ')} from the environment, where it is unset or empty`);
  }
  if (sandbox.mcp?.tool === null && !forInit)
    throw new UsageError(
      'sandbox.mcp names no tool. To have one proposed: sandproof init --force --from sandproof.yaml',
    );
  if (!module) return;
  await loadSandboxModule(module).catch(async (error: unknown) => {
    throw new UsageError(explainer(command, cwd)(error));
  });
}
