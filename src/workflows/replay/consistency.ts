// What a report says about itself, computed again from what it holds.
import { messageOf } from '../../base/errors.ts';
import { fingerprintOf } from '../../report/fingerprint.ts';
import { FINGERPRINT_PARTS } from '../../report/names.ts';
import { countVerdicts } from '../../report/status.ts';
import type { Configuration, Report, Verdict } from '../../report/types.ts';

function fingerprintFaults(configuration: Configuration): string[] {
  try {
    const { fingerprint, parts } = fingerprintOf(configuration);
    const wrong = FINGERPRINT_PARTS.filter((part) => parts[part] !== configuration.parts[part]);
    if (wrong.length === 0 && fingerprint === configuration.fingerprint) return [];
    return [`the fingerprint is not that of the stored configuration${wrong[0] ? ` (${wrong.join(', ')})` : ''}`];
  } catch (error) {
    return [`the fingerprint cannot be computed: ${messageOf(error)}`];
  }
}

export function inconsistenciesIn({ configuration, checks, summary }: Report): string[] {
  const miscounted = Object.entries(countVerdicts(checks))
    .filter(([verdict, count]) => summary[verdict as Verdict] !== count)
    .map(([verdict, count]) => `the summary counts ${summary[verdict as Verdict]} ${verdict}, and the checks ${count}`);
  return [...fingerprintFaults(configuration), ...miscounted];
}
