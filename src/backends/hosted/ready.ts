// A missing credential or a broken module is bad configuration, and is refused before anything is started.
import { variableValues } from '../../contract/template.ts';
import { messageOf, UsageError } from '../../errors.ts';
import { createRedactor } from '../../evidence/redact.ts';
import { collectSecrets } from '../../evidence/redact-sources.ts';
import type { Prepared } from '../../runner/prepare.ts';
import { loadSandboxModule } from '../module/load.ts';

export async function requireReady({ loaded, command, cwd }: Prepared): Promise<void> {
  const { module } = loaded.contract.sandbox;
  const unset = Object.entries(variableValues(command, process.env)).flatMap(([name, value]) =>
    value ? [] : name.slice('env.'.length),
  );
  if (unset.length > 0) {
    const key = module ? 'sandbox.options' : 'sandbox.http';
    throw new UsageError(`${key} needs ${unset.join(' and ')} from the environment, where it is unset or empty`);
  }
  if (!module) return;
  await loadSandboxModule(module).catch(async (error: unknown) => {
    throw new UsageError(createRedactor(await collectSecrets([command], process.env, cwd)).text(messageOf(error)));
  });
}
