// Runs a scenario. The result is an ordinary report with a check for each incident, and the scenario beside it.

import type { Settings } from '../../base/json.ts';
import { EXIT, exitCodeOf } from '../../report/status.ts';
import type { Report } from '../../report/types.ts';
import type { Controls } from '../../runner/controls.ts';
import { prepare, type Request } from '../../runner/prepare.ts';
import { runPrepared } from '../../runner/run.ts';
import { type ScenarioReader, scenarioFile, storedForm } from './scenario.ts';
import { stagesOf } from './stages.ts';

export type DrillOptions = Omit<Request, 'suite' | 'only' | 'live' | 'intercept'> &
  Pick<Controls, 'signal' | 'onProgress'>;

export interface DrillReport extends Report {
  drill: Settings;
}

export async function runScenario(
  read: ScenarioReader,
  { signal, onProgress, ...request }: DrillOptions,
): Promise<DrillReport> {
  const asked = await prepare(request);
  const { scenario, stages } = stagesOf(read, asked.loaded.contract, asked.checks);
  const checks = stages.flat();
  const prepared = {
    ...asked,
    suite: `drill: ${scenario.name}`,
    checks,
    stages,
    selected: new Set(checks.map(({ id }) => id)),
  };
  return {
    ...(await runPrepared({ ...prepared, native: false }, { signal, onProgress })),
    drill: storedForm(scenario),
  };
}

/** `file` may also be the name of a drill that ships with sandproof. */
export async function drill(file: string, options: DrillOptions = {}): Promise<DrillReport> {
  return runScenario(scenarioFile(file, options.cwd ?? '.'), options);
}

/** An incident that was skipped has not been rehearsed, so the drill gives no answer. */
export function drillExitCode(report: Report): number {
  const code = exitCodeOf(report);
  return code === EXIT.ok && report.summary.skipped > 0 ? EXIT.undecided : code;
}
