import { renderTerminal } from '../formats/terminal.ts';
import { renderTimeline } from '../formats/timeline.ts';
import { prepareFolder } from '../host/folder.ts';
import { EXIT } from '../report/status.ts';
import type { Report } from '../report/types.ts';
import { writeReport } from '../runner/report/write.ts';
import { type DrillOptions, drillExitCode, runScenario } from '../workflows/drills/drill.ts';
import { compareDrills, editedVerdicts, judgeAgain } from '../workflows/drills/replay.ts';
import { type ScenarioReader, scenarioFile, storedScenario } from '../workflows/drills/scenario.ts';
import { inconsistenciesIn } from '../workflows/replay/consistency.ts';
import { interruptible } from './interruption.ts';
import { print, say, terminalOptions } from './output.ts';
import { sayEach } from './say-each.ts';

export interface DrillFlags extends DrillOptions {
  out: string;
}

function show(report: Report): void {
  const options = terminalOptions(process.stdout);
  print(renderTimeline(report, options) + renderTerminal(report, { ...options, verbose: true }));
}

function rehearse(scenario: ScenarioReader, { out, ...options }: DrillFlags): Promise<Report> {
  const folder = prepareFolder(out);
  return interruptible(async (signal) => {
    const report = await runScenario(scenario, { ...options, signal });
    show(report);
    say(
      `Evidence: ${writeReport(report, folder, typeof options.contract === 'string' ? options.contract : undefined).join(', ')}`,
    );
    return report;
  });
}

export async function drillCommand(file: string, flags: DrillFlags): Promise<number> {
  return drillExitCode(await rehearse(scenarioFile(file, '.'), flags));
}

export async function replayDrill(
  stored: Report,
  { offline, ...flags }: DrillFlags & { offline: boolean },
): Promise<number> {
  const before = await judgeAgain(stored, typeof flags.contract === 'string' ? flags.contract : undefined);
  if (offline) {
    show(before);
    const faults = [...inconsistenciesIn(stored), ...editedVerdicts(stored, before)];
    sayEach(faults);
    return faults.length > 0 ? EXIT.failed : drillExitCode(before);
  }
  const after = await rehearse(storedScenario(stored), { ...flags, seed: stored.run.seed });
  for (const { id, outcome, sameOrder } of compareDrills(before, after)) {
    say(`${id}: ${outcome}, with ${sameOrder ? 'the same' : 'another'} order of events`);
  }
  return drillExitCode(after);
}
