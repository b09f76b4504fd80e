import type { CheckDescription } from '../checks/check.ts';
import { describeChecks } from '../runner/describe.ts';

/** A contract's modules are code, so they are loaded only when the contract is named. */
export async function described(contract: string | undefined): Promise<CheckDescription[]> {
  if (contract === undefined) return describeChecks();
  const { loadWithChecks } = await import('../runner/load.ts');
  return describeChecks((await loadWithChecks(contract, [], process.cwd())).checks);
}
