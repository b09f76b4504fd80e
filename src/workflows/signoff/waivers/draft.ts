// Waivers to fill in, for what a report leaves uncovered.

import { WAIVERS_VERSION } from '../../../report/names.ts';
import type { Report, Waiver } from '../../../report/types.ts';
import { unwaived } from './waiver.ts';

/** Lines of YAML, or none if nothing is uncovered. */
export function draftWaivers({ checks, configuration: { parts } }: Report, waivers: Waiver[]): string[] {
  const entries = checks.flatMap((check) => {
    const findings = unwaived(check, waivers);
    if (findings.length === 0) return [];
    return [
      `  - check: ${JSON.stringify(check.id)}`,
      `    findings: ${JSON.stringify(findings)}`,
      ...['reason', 'owner', 'approver', 'expires'].map((key) => `    ${key}:`),
      `    policy: ${parts.policy}`,
      `    supervisor: ${parts.supervisor}`,
    ];
  });
  return entries.length > 0 ? [`version: ${WAIVERS_VERSION}`, 'waivers:', ...entries] : [];
}
