import { json as asJson } from '../base/escape.ts';
import { renderCatalogue } from '../workflows/catalogue/catalogue.ts';
import { described } from './described.ts';
import { print, terminalOptions } from './output.ts';

export async function checksCommand({ json, contract }: { json?: boolean; contract?: string }): Promise<void> {
  const checks = await described(contract);
  print(json ? asJson(checks) : renderCatalogue(checks, terminalOptions(process.stdout)));
}
