// What a sign-off covers and what it does not, for the terminal and for the page. Nothing here is escaped yet.

import { textOf } from '../base/json.ts';
import { ESSENTIAL_CHECKS } from '../checks/essential.ts';
import { PROMISES, type PromiseName, promiseOf } from '../contract/names.ts';
import { countVerdicts } from '../report/status.ts';
import type { Predicate, Report, Verdict } from '../report/types.ts';

export interface Standing {
  promise: PromiseName;
  counts: Record<Verdict, number>;
  /** `waived`: a check failed or is inconclusive. `excepted` and `not tested`: no check ran. */
  state: 'held' | 'waived' | 'excepted' | 'not tested';
}

export function standingsOf({ checks, configuration }: Report): Standing[] {
  const excepted = Object.keys(configuration.declared.contract.except).map(promiseOf);
  return PROMISES.map((promise) => {
    const counts = countVerdicts(checks.filter((check) => check.promise === promise));
    const unrun = excepted.includes(promise) ? 'excepted' : 'not tested';
    return {
      promise,
      counts,
      state: counts.fail + counts.inconclusive > 0 ? 'waived' : counts.pass > 0 ? 'held' : unrun,
    };
  });
}

export const untestedEssentials = ({ checks }: Report): string[] =>
  ESSENTIAL_CHECKS.filter((id) => (checks.find((check) => check.id === id)?.verdict ?? 'skipped') === 'skipped');

/** Keeps a qualified result from reading as a clean one. Empty for a clean one. */
export function qualificationsOf(report: Report, { partial, waivers, asRecorded }: Predicate): string[] {
  const standings = standingsOf(report);
  const whole = (wanted: Standing['state']): string[] =>
    standings.flatMap(({ promise, state }) => (state === wanted ? promise : []));
  const [excepted, untested] = [whole('excepted'), whole('not tested')];
  const missing = [
    ...untested.map((promise) => `all of ${promise}`),
    ...untestedEssentials(report).filter((id) => ![...excepted, ...untested].includes(promiseOf(id))),
  ];
  const gateFailed = Boolean(report.drift?.reasons.length);
  return [
    (partial || gateFailed || excepted.length + missing.length > 0) && 'partial',
    gateFailed && 'its gate failed',
    excepted.length > 0 && `excepted: all of ${excepted.join(', ')}`,
    missing.length > 0 && `not tested: ${missing.join(', ')}`,
    waivers.length > 0 && `${new Set(waivers.map(({ check }) => check)).size} waived`,
    asRecorded.length > 0 && `${asRecorded.length} as recorded`,
  ].flatMap((text) => text || []);
}

/** The word, such as "Verified", with what qualifies it. */
export function qualified(word: string, report: Report, predicate: Predicate): string {
  const qualifications = qualificationsOf(report, predicate);
  return qualifications.length > 0 ? `${word} (${qualifications.join('; ')})` : word;
}

export const imageOf = ({ configuration: { image } }: Report): string =>
  [image.name, image.digest].flatMap((part) => (part ? textOf(part) : [])).join(', ') ||
  'none that sandproof could see';

export const limitsOf = ({ run }: Report): string =>
  run.scaled ? "scaled for the test, so they may not be production's" : 'not scaled';
