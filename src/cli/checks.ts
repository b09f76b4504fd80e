import { describeChecks } from '../checks/describe.ts';
import { renderCatalogue } from '../formats/catalogue.ts';
import { print, terminalOptions } from './output.ts';

export function checksCommand({ json }: { json?: boolean }): void {
  const checks = describeChecks();
  print(json ? JSON.stringify(checks, null, 2) : renderCatalogue(checks, terminalOptions(process.stdout)));
}
