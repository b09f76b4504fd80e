import { statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { prepareFolder } from '../host/folder.ts';
import { readReport } from '../report/read.ts';
import { EXIT, exitCodeOf } from '../report/status.ts';
import type { Report } from '../report/types.ts';
import type { Request } from '../runner/prepare.ts';
import { writeReport } from '../runner/report/write.ts';
import { runPrepared } from '../runner/run.ts';
import { compareReplay, replayExitCode } from '../workflows/replay/compare.ts';
import { inconsistenciesIn } from '../workflows/replay/consistency.ts';
import { offlineLines, replayLines } from '../workflows/replay/lines.ts';
import { namesSandbox, prepareReplay, recordedSandbox } from '../workflows/replay/prepare.ts';
import { rejudge } from '../workflows/replay/rejudge.ts';
import { interruptible } from './interruption.ts';
import { progressDisplay } from './progress.ts';
import { sayEach } from './say-each.ts';

export interface ReplayFlags {
  contract?: string;
  reference?: boolean;
  live?: string[];
  intercept?: boolean;
  recordedCommand?: boolean;
  offline?: boolean;
  out: string;
}

function isSameFile(one: string, other: string): boolean {
  const [a, b] = [one, other].map((path) => statSync(path, { throwIfNoEntry: false }));
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

async function replayOffline(stored: Report, contract: string | undefined): Promise<number> {
  const checks = await rejudge(stored, contract);
  const faults = inconsistenciesIn(stored);
  sayEach(offlineLines(stored, checks, faults));
  if (faults.length > 0 || checks.some(({ state }) => state === 'disagrees')) return EXIT.failed;
  // A stored comparison with a baseline cannot be made again, so it excuses nothing.
  const code = exitCodeOf({ ...stored, drift: undefined });
  return code || (checks.every(({ state }) => state === 'agrees') ? EXIT.ok : EXIT.undecided);
}

async function replayOnline(stored: Report, request: Request, out: string): Promise<number> {
  const prepared = await prepareReplay(stored, request);
  const folder = prepareFolder(out);
  const display = progressDisplay();
  return interruptible(async (signal) => {
    const replayed = await runPrepared(prepared, { signal, onProgress: display.show });
    display.clear();
    const checks = compareReplay(stored, replayed);
    sayEach(replayLines(stored, replayed, checks));
    sayEach([`Evidence: ${writeReport(replayed, folder, prepared.loaded.file).join(', ')}`]);
    return replayExitCode(checks, replayed);
  });
}

export async function replayCommand(path: string, command: string[], flags: ReplayFlags): Promise<number> {
  const { out, offline = false, recordedCommand: recorded, ...named } = flags;
  const runs = namesSandbox({ command, reference: named.reference });
  if (offline && (runs || recorded || named.live || named.intercept)) {
    throw new UsageError(
      '--offline starts nothing; leave out the command, --reference, --recorded-command, --intercept and --live',
    );
  }
  if (recorded && runs) throw new UsageError('--recorded-command names the sandbox; leave out the other one');
  const stored = readReport(path);
  const request: Request = { ...named, ...(recorded ? recordedSandbox(stored) : { command }) };
  if (!offline) {
    prepareFolder(out);
    if (isSameFile(path, join(out, 'report.json'))) {
      throw new UsageError(`the replay would overwrite ${path}; choose another folder with --out`);
    }
  }
  if (recorded) sayEach([`Running the report's command: ${JSON.stringify(request.command ?? request.sandbox)}`]);
  if ('drill' in stored) return (await import('./drill.ts')).replayDrill(stored, { ...request, offline, out });
  return offline ? replayOffline(stored, named.contract) : replayOnline(stored, request, out);
}
