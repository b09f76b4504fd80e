// What a verifier may ask for beyond a good signature.
import { promiseOf } from '../../contract/names.ts';
import { formatAmount } from '../../contract/units.ts';
import type { CheckResult, Predicate, Report, Waiver } from '../../report/types.ts';
import { keyIdOf, type TrustedKey } from './keys.ts';
import { isSameParty } from './waivers/waiver.ts';

/** How far two machines' clocks may differ. */
const SKEW_MS = 5 * 60_000;

/** The age is the run's, so that signing again does not make old evidence fresh. */
export function ageRefusals({ run: { startedAt } }: Report, most: number | undefined, now: number): string[] {
  if (most === undefined) return [];
  const age = now - Date.parse(startedAt);
  if (age < -SKEW_MS) return [`the run is dated ${startedAt}, in the future`];
  return age <= most ? [] : [`the run of ${startedAt} is older than ${formatAmount(most, 'milliseconds')}`];
}

/** A named check must pass. In a named promise something must pass, and only what does not apply may be skipped. */
export function requiredRefusals({ checks, configuration }: Report, names: string[]): string[] {
  const { except } = configuration.declared.contract;
  const doesNotApply = ({ id, verdict, reason }: CheckResult): boolean =>
    verdict === 'skipped' && reason !== 'deselected' && !Object.hasOwn(except, id);
  return names.flatMap((name) => {
    const named = checks.filter(({ id }) => id === name || promiseOf(id) === name);
    if (named.length === 0) return `${name} is required, and the report has no such check or promise`;
    const passes = named.some(({ verdict }) => verdict === 'pass');
    return named
      .filter((check) => check.verdict !== 'pass' && !(passes && doesNotApply(check)))
      .map(({ id, verdict, summary }) => `${id} is required to pass, and its verdict is ${verdict}: ${summary}`);
  });
}

/** A key that the verifier also knows as the owner's approves nothing. */
export function isApproved({ owner, approver }: Waiver, signers: TrustedKey[]): boolean {
  const keysOf = (party: string): string[] =>
    signers.filter(({ name }) => isSameParty(name, party)).map(({ key }) => keyIdOf(key));
  return keysOf(approver).some((id) => !keysOf(owner).includes(id));
}

export function releaseRefusals({ release }: Predicate, wanted: string | undefined): string[] {
  if (wanted === undefined || wanted === release) return [];
  return [
    `it was signed for ${release === undefined ? 'no release by name' : `the release ${release}`}, and not for ${wanted}`,
  ];
}
