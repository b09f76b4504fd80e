// What a waiver is, and when it holds.
import { listed } from '../../../checks/verdicts.ts';
import { idOf } from '../../../report/findings.ts';
import type { CheckResult, Report, Waiver } from '../../../report/types.ts';

const DAY_MS = 86_400_000;

/** Undefined unless it is a real day, written as YYYY-MM-DD. */
export function endOf(day: string): number | undefined {
  const start = Date.parse(`${day}T00:00:00Z`);
  return !Number.isNaN(start) && new Date(start).toISOString().slice(0, 10) === day ? start + DAY_MS : undefined;
}

const folded = (name: string): string =>
  name
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, '');

/** Case, spacing and punctuation do not make another party. */
export const isSameParty = (one: string, other: string): boolean => folded(one) === folded(other);

const needsWaiver = ({ verdict }: CheckResult): boolean => verdict === 'fail' || verdict === 'inconclusive';

/** A verdict with no findings is waived by its own name. */
function toWaive({ verdict, findings = [] }: CheckResult): string[] {
  return verdict === 'fail' && findings.length > 0 ? findings.map(idOf) : [verdict];
}

export function unwaived(check: CheckResult, waivers: Waiver[]): string[] {
  const waived = new Set(waivers.flatMap((waiver) => (waiver.check === check.id ? waiver.findings : [])));
  return needsWaiver(check) ? toWaive(check).filter((id) => !waived.has(id)) : [];
}

export function isNeeded(waiver: Waiver, { checks }: Report): boolean {
  const check = checks.find(({ id }) => id === waiver.check);
  return check !== undefined && needsWaiver(check) && toWaive(check).some((one) => waiver.findings.includes(one));
}

function defectsOf(waiver: Waiver, { configuration: { parts } }: Report, now: number): string[] {
  const { check, owner, approver, expires } = waiver;
  return [
    ...(isSameParty(owner, approver) ? [`is self-approved: ${approver} is its owner too`] : []),
    ...(now < (endOf(expires) ?? 0) ? [] : [`expired on ${expires}`]),
    ...(['policy', 'supervisor'] as const)
      .filter((part) => waiver[part] !== parts[part])
      .map((part) => `was given for another ${part}: this run's is ${parts[part]}`),
  ].map((defect) => `the waiver for ${check} ${defect}`);
}

/** Why these waivers do not cover this report. */
export function waiverRefusals(report: Report, waivers: Waiver[], now: number): string[] {
  const open = report.checks.flatMap((check) => {
    const ids = unwaived(check, waivers);
    if (ids.length === 0) return [];
    const what =
      check.verdict === 'fail' ? `failed, with no waiver for ${listed(ids)}` : 'is inconclusive, with no waiver';
    return `${check.id} ${what}: ${check.summary}`;
  });
  return [...waivers.flatMap((waiver) => defectsOf(waiver, report, now)), ...open];
}
