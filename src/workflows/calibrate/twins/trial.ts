// Runs one side of a twin, in a stand-in folder of its own.
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { BACKENDS } from '../../../backends/index.ts';
import { createFolder } from '../../../host/files.ts';
import { Journal } from '../../../host/journal.ts';
import { readProcess } from '../../../host/procfs.ts';
import { sweepOwn } from '../../../host/sweep.ts';
import type { Report } from '../../../report/types.ts';
import { type RunOptions, run } from '../../run.ts';
import { Fixture, type Runtime, type Setting, type Twin } from './fixture.ts';
import { TWIN_THINGS, twinName } from './host-things.ts';

export type Side = 'hardened' | 'weakened';

export interface TwinOptions extends Omit<RunOptions, 'live' | 'intercept'>, Pick<Setting, 'kernel' | 'deadline'> {
  /** Passes the twin's `live` groups and its `intercept` on. Only for a host whose every address is the caller's own. */
  live?: boolean;
}

const SET_UP_MS = 60_000;

/** The folder and all that the work makes are journalled, so that `clean` finds them after a crash. */
async function inStandIn(work: (standIn: string, journal: Journal) => Promise<Report>): Promise<Report> {
  const journal = await Journal.open();
  const standIn = join(dirname(journal.folder), twinName(journal.runId));
  let report: Report | undefined;
  try {
    journal.record({ kind: 'path', path: standIn });
    createFolder(standIn);
    report = await work(standIn, journal);
    return report;
  } finally {
    const { leftovers } = await sweepOwn(journal, [...BACKENDS, TWIN_THINGS]);
    report?.run.leftovers.push(...leftovers);
  }
}

/** Each command is journalled too, since it would go on making things after a crash. */
async function setUp({ makes, setUp: commands }: Fixture, journal: Journal): Promise<void> {
  for (const entry of makes) journal.record(entry);
  for (const [program = '', ...words] of commands) {
    const command = execa(program, words, { timeout: SET_UP_MS });
    const started = command.pid && readProcess(command.pid);
    if (started) journal.recordProcess(started);
    await command;
  }
}

export function runTwin(
  twin: Twin,
  side: Side,
  image: string,
  { live, signal, kernel, deadline, ...options }: TwinOptions = {},
): Promise<Report> {
  return inStandIn(async (standIn, journal) => {
    const fixture = new Fixture(twin.runtime, { standIn, image, kernel, deadline });
    twin.prepare?.(fixture);
    if (side === 'weakened') twin.weaken(fixture);
    await setUp(fixture, journal);
    // A signal of its own, so that listeners do not pile up on one that many runs share.
    const controls = {
      ...(live && { live: twin.live, intercept: twin.intercept }),
      signal: AbortSignal.any(signal ? [signal] : []),
    };
    return run({ only: [twin.check], ...options, ...controls, contract: fixture.document, cwd: standIn });
  });
}

/** Gives the hardened side of any of `twins`. Those that prepare nothing share one run of their recipe. */
export function hardenedRuns(
  twins: readonly Twin[],
  image: string,
  options: TwinOptions = {},
): (twin: Twin) => Promise<Report> {
  const shared = new Map<Runtime, Promise<Report>>();
  const isPlain = (twin: Twin): boolean => !twin.prepare && !twin.live && !twin.intercept;
  return (twin) => {
    if (!isPlain(twin)) return runTwin(twin, 'hardened', image, options);
    const only = twins.filter((other) => other.runtime === twin.runtime && isPlain(other)).map(({ check }) => check);
    const report = shared.get(twin.runtime) ?? runTwin(twin, 'hardened', image, { ...options, only });
    shared.set(twin.runtime, report);
    return report;
  };
}
