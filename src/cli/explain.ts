import { describeChecks } from '../checks/describe.ts';
import { renderExplanation } from '../formats/catalogue.ts';
import { unknown } from '../runner/selection.ts';
import { print, terminalOptions } from './output.ts';

export function explainCommand(id: string): void {
  const checks = describeChecks();
  const asked = checks.filter((check) => check.id === id || check.promise === id);
  if (asked.length === 0)
    throw unknown(
      'check',
      id,
      checks.map((check) => check.id),
      '"sandproof checks" lists them',
    );
  print(asked.map((check) => renderExplanation(check, terminalOptions(process.stdout))).join('\n'));
}
