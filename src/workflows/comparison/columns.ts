// What is said about each report as a whole.

import { distinctNames, groupBy } from '../../base/distinct.ts';
import type { Json } from '../../base/json.ts';
import { FOLDER_NAMES } from '../../contract/names.ts';
import { caveatsOf } from '../../formats/wording.ts';
import { countVerdicts } from '../../report/status.ts';
import type { Basis, Report } from '../../report/types.ts';
import { declaredChanges } from '../drift/declared.ts';
import type { ComparisonColumn } from './types.ts';

const LONGEST_NAME = 60;

/** Reports of one contract share its name, and then the runtime tells more than a number would. */
function namesOf(reports: Report[]): string[] {
  const distinct = distinctNames();
  const ambiguous = new Set(
    groupBy(reports, ({ name }) => name)
      .filter((group) => group.some(({ sandbox }) => sandbox.runtime !== group[0].sandbox.runtime))
      .flat(),
  );
  return reports.map((report) => {
    const name = ambiguous.has(report) ? `${report.name} (${report.sandbox.runtime})` : report.name;
    return distinct(name.trim().slice(0, LONGEST_NAME) || 'sandbox');
  });
}

const NOWHERE = Object.fromEntries(FOLDER_NAMES.map((name) => [name, null]));

/** The launcher, the hooks and where the run's folders appear differ by design. */
const promisesOf = ({ configuration: { declared } }: Report): Json =>
  ({ contract: { ...declared.contract, ...NOWHERE }, checks: declared.checks }) as unknown as Json;

function caveatsAbout(report: Report): string[] {
  const { started, problem, notices } = report.sandbox;
  return [
    ...(started ? [] : [`the sandbox did not start: ${problem ?? 'the probe did not answer'}`]),
    ...caveatsOf(report).map(({ label, text }) => `${label}: ${text}`),
    ...notices,
  ];
}

export function columnsOf(reports: Report[]): ComparisonColumn[] {
  const names = namesOf(reports);
  return reports.map((report, index) => {
    const { sandbox, checks, run } = report;
    const passes = (wanted: Basis): number =>
      checks.filter(({ verdict, basis }) => verdict === 'pass' && basis === wanted).length;
    return {
      name: names[index] ?? '',
      runtime: sandbox.runtime,
      suite: run.suite,
      startupMs: sandbox.startupMs,
      summary: countVerdicts(checks),
      passes: { host: passes('host'), probe: passes('probe'), structure: passes('structure') },
      caveats: caveatsAbout(report),
      contract: declaredChanges(promisesOf(reports[0] ?? report), promisesOf(report)),
    };
  });
}
