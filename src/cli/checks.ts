import { renderCatalogue } from '../formats/catalogue.ts';
import { described } from './described.ts';
import { print, terminalOptions } from './output.ts';

export async function checksCommand({ json, contract }: { json?: boolean; contract?: string }): Promise<void> {
  const checks = await described(contract);
  print(json ? JSON.stringify(checks, null, 2) : renderCatalogue(checks, terminalOptions(process.stdout)));
}
