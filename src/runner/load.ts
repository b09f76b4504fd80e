// A contract with every check that it can name: the built-in ones and its own.

import { BACKENDS } from '../backends/index.ts';
import type { Check } from '../checks/check.ts';
import { CHECKS } from '../checks/index.ts';
import { loadContract } from '../contract/load.ts';
import type { ContractDocument } from '../contract/schema.ts';
import type { LoadedContract } from '../contract/types.ts';
import { withOwnChecks } from './own-checks.ts';
import { loadModule } from './own-module.ts';

export async function loadWithChecks(
  contract: string | ContractDocument | undefined,
  command: string[],
  cwd: string,
  agent?: string,
): Promise<{ loaded: LoadedContract; checks: Check[] }> {
  const loaded = await loadContract({
    ...(typeof contract === 'string' ? { file: contract } : { document: contract }),
    command,
    cwd,
    knownIds: CHECKS.map(({ id }) => id),
    namesManifest: (sandbox) => BACKENDS.some((kind) => kind.namesManifest?.(sandbox)),
    idOfModule: async (file) => (await loadModule(file)).id,
  });
  // The folder's own contract may be about another sandbox.
  if (agent !== undefined && contract === undefined && loaded.file && loaded.contract.sandbox.agent?.name !== agent)
    return loadWithChecks({ version: 1 }, [], cwd);
  return { loaded, checks: await withOwnChecks(loaded.contract.checks) };
}
