import { unknown } from '../runner/selection.ts';
import { renderExplanation } from '../workflows/catalogue/catalogue.ts';
import { described } from './described.ts';
import { print, terminalOptions } from './output.ts';

export async function explainCommand(id: string, { contract }: { contract?: string }): Promise<void> {
  const checks = await described(contract);
  const asked = checks.filter((check) => check.id === id || check.promise === id);
  if (asked.length === 0)
    throw unknown(
      'check',
      id,
      checks.map((check) => check.id),
      `"sandproof checks" lists them${contract ? '' : ', and -c FILE adds those of a contract'}`,
    );
  print(asked.map((check) => renderExplanation(check, terminalOptions(process.stdout))).join('\n'));
}
