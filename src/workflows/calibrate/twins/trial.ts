// Runs one side of a twin, in a stand-in folder of its own.
import { execa } from 'execa';
import { BACKENDS } from '../../../backends/index.ts';
import { createFolder } from '../../../host/files.ts';
import { Journal } from '../../../host/journal.ts';
import { sweepOwn } from '../../../host/sweep.ts';
import type { Report } from '../../../report/types.ts';
import { type RunOptions, run } from '../../run.ts';
import { Fixture, type Runtime, type Setting, type Twin } from './fixture.ts';

export type Side = 'hardened' | 'weakened';

export interface TwinOptions extends Omit<RunOptions, 'live' | 'intercept'>, Pick<Setting, 'kernel' | 'deadline'> {
  /** Passes the twin's `live` groups and its `intercept` on. Only for a host whose every address is the caller's own. */
  live?: boolean;
}

const SET_UP_MS = 60_000;

/** The folder is journalled, so that `clean` finds it after a crash. */
async function inStandIn<T>(work: (standIn: string) => Promise<T>): Promise<T> {
  const journal = await Journal.open();
  const standIn = `${journal.folder}-twin`;
  try {
    journal.record({ kind: 'path', path: standIn });
    createFolder(standIn);
    return await work(standIn);
  } finally {
    await sweepOwn(journal, BACKENDS);
  }
}

export function runTwin(
  twin: Twin,
  side: Side,
  image: string,
  { live, signal, kernel, deadline, ...options }: TwinOptions = {},
): Promise<Report> {
  return inStandIn(async (standIn) => {
    const fixture = new Fixture(twin.runtime, { standIn, image, kernel, deadline });
    try {
      twin.prepare?.(fixture);
      if (side === 'weakened') twin.weaken(fixture);
      for (const [program = '', ...words] of fixture.setUp) await execa(program, words, { timeout: SET_UP_MS });
      // A signal of its own, so that listeners do not pile up on one that many runs share.
      const controls = {
        ...(live && { live: twin.live, intercept: twin.intercept }),
        signal: AbortSignal.any(signal ? [signal] : []),
      };
      return await run({ only: [twin.check], ...options, ...controls, contract: fixture.document, cwd: standIn });
    } finally {
      for (const [program = '', ...words] of fixture.tearDown)
        await execa(program, words, { reject: false, timeout: SET_UP_MS });
    }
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
