import { setImmediate as nextTurn } from 'node:timers/promises';
import { UsageError } from '../base/errors.ts';
import { LIVE_USAGE } from '../contract/live.ts';
import { blindSpotLine } from '../formats/drift-wording.ts';
import { renderTerminal } from '../formats/terminal.ts';
import { prepareFolder } from '../host/folder.ts';
import { isMendable } from '../remedies/index.ts';
import { EXIT, exitCodeOf } from '../report/status.ts';
import { plan } from '../runner/plan.ts';
import { prepare, type Request } from '../runner/prepare.ts';
import { runPrepared } from '../runner/run.ts';
import { renderPlan } from '../workflows/catalogue/plan.ts';
import { openGate } from '../workflows/drift/gate.ts';
import { interruptible } from './interruption.ts';
import type { Keep } from './keep.ts';
import { print, say, terminalOptions } from './output.ts';
import { progressDisplay } from './progress.ts';
import { sayEach } from './say-each.ts';

export interface RunFlags extends Omit<Request, 'command' | 'cwd' | 'live'> {
  /** True when the flag names no group. */
  live?: string[] | true;
  out: string;
  plan?: boolean;
  verbose?: boolean;
  baseline?: string;
  failOn?: string[];
  allowChanged?: string[];
  nodes?: string;
  nodesAtOnce?: number;
}

const HARDEN =
  'To apply these fixes and prove them, use "sandproof harden" with the same sandbox. --verbose lists every check.';

export async function runCommand(
  command: string[],
  { out, plan: planOnly, verbose, live, baseline, failOn, allowChanged, nodes, nodesAtOnce, ...flags }: RunFlags,
): Promise<number> {
  if (live === true || live?.length === 0) throw new UsageError(`--live needs a value: ${LIVE_USAGE}`);
  if (nodesAtOnce !== undefined && nodes === undefined) throw new UsageError('--nodes-at-once needs --nodes');
  if (nodesAtOnce === 0) throw new UsageError('--nodes-at-once must be 1 or more');
  const request = { ...flags, command, live: live ?? [] };
  const gate = await openGate({ baseline, failOn, allowChanged });
  if (planOnly) {
    print(renderPlan(await plan(request), terminalOptions(process.stdout)));
    if (nodes !== undefined) say(`All of this on each node that "${nodes}" selects.`);
    return EXIT.ok;
  }
  const prepared = await prepare(request);
  const loadKeeper = async (): Promise<Keep> => (await import('./keep.ts')).keeper(prepared, baseline);
  if (nodes !== undefined)
    return (await import('./run-nodes.ts')).runNodes(prepared, {
      selector: nodes,
      atOnce: nodesAtOnce,
      out,
      gate,
      keep: await loadKeeper(),
    });
  const folder = prepareFolder(out);
  const display = progressDisplay();
  return interruptible(async (signal) => {
    // The formats load while the first sandbox starts.
    const keeping = nextTurn().then(loadKeeper);
    keeping.catch(() => 'it is awaited once the run has cleaned up');
    const report = gate(await runPrepared(prepared, { signal, onProgress: display.show }));
    display.clear();
    // The evidence goes first, since a reader that has stalled holds up whatever follows.
    let written: string[];
    try {
      written = (await keeping)(report, folder);
    } finally {
      print(renderTerminal(report, { ...terminalOptions(process.stdout), verbose }));
    }
    if (report.drift?.reasons.length === 0) sayEach([blindSpotLine(report.configuration)]);
    if (!verbose && !report.drift && isMendable(report)) say(HARDEN);
    say(`Evidence: ${written.join(', ')}`);
    return exitCodeOf(report);
  });
}
