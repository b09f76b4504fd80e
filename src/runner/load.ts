// A contract with every check that it can name: the built-in ones and its own.
import type { Check } from '../checks/check.ts';
import { withOwnChecks } from '../checks/custom/index.ts';
import { loadModule } from '../checks/custom/module.ts';
import { CHECKS } from '../checks/index.ts';
import type { ContractDocument } from '../contract/document.ts';
import { loadContract } from '../contract/load.ts';
import type { LoadedContract } from '../contract/types.ts';

export async function loadWithChecks(
  contract: string | ContractDocument | undefined,
  command: string[],
  cwd: string,
): Promise<{ loaded: LoadedContract; checks: Check[] }> {
  const loaded = await loadContract({
    ...(typeof contract === 'string' ? { file: contract } : { document: contract }),
    command,
    cwd,
    knownIds: CHECKS.map(({ id }) => id),
    idOfModule: async (file) => (await loadModule(file)).id,
  });
  return { loaded, checks: await withOwnChecks(loaded.contract.checks) };
}
