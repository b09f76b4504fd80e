// Runs the twins on this machine, to show which checks are able to fail here.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import { docker, importImage } from '../../backends/engine/image.ts';
import { BACKENDS } from '../../backends/index.ts';
import { messageOf, UsageError } from '../../base/errors.ts';
import { CHECKS } from '../../checks/index.ts';
import { Journal } from '../../host/journal.ts';
import { sweepOwn } from '../../host/sweep.ts';
import type { Report } from '../../report/types.ts';
import { DEFAULT_SUITE, select, unknown } from '../../runner/selection.ts';
import {
  type CalibratedCheck,
  type Calibration,
  type CalibrationRuntime,
  RUNTIMES,
  standingOf,
  type TwinResult,
} from './calibration.ts';
import { dockerRelease, whyNotRuntime, whyNotTwin } from './machine.ts';
import { prove } from './prove.ts';
import type { Twin } from './twins/fixture.ts';
import { TWINS } from './twins/index.ts';
import { hardenedRuns, runTwin } from './twins/trial.ts';

export interface CalibrateOptions {
  /** Check ids and promise names. */
  only?: string[];
  /** An image that Docker already has. The default is an empty one, imported and removed again. */
  image?: string;
  /** An x86-64 Linux kernel for the microVM. Without one, its twins are not tried. */
  kernel?: string;
  /** The default is all. */
  runtime?: CalibrationRuntime;
  /** Ends it early. It still cleans up. */
  signal?: AbortSignal;
  onProgress?(check: CalibratedCheck): void;
}

interface Bench {
  image: string;
  /** Why a runtime cannot be used. */
  bars: Partial<Record<CalibrationRuntime, string | null>>;
}

async function setUp(twins: Twin[], { image: given, kernel }: CalibrateOptions, journal: Journal): Promise<Bench> {
  const bars: Bench['bars'] = {};
  for (const runtime of new Set(twins.map((twin) => twin.runtime)))
    bars[runtime] = await whyNotRuntime(runtime, kernel);
  if (bars.docker !== null) return { image: given ?? '', bars };
  if (given === undefined) {
    return importImage(journal).then(
      (image) => ({ image, bars }),
      (error: unknown) => ({ image: '', bars: { ...bars, docker: messageOf(error) } }),
    );
  }
  if ('complaint' in (await docker(['image', 'inspect', '--', given]))) {
    throw new UsageError(
      `Docker has no image "${given}", and calibrate never pulls one; pull it, or leave out --image`,
    );
  }
  return { image: given, bars };
}

async function tryAll(
  ids: string[],
  twins: Twin[],
  { image, bars }: Bench,
  options: CalibrateOptions,
): Promise<Calibration> {
  const { signal = new AbortController().signal, onProgress } = options;
  const kernel = options.kernel && resolve(options.kernel);
  const release = bars.docker === null ? await dockerRelease() : null;
  const barTo = (twin: Twin): string | null =>
    bars[twin.runtime] ?? whyNotTwin(twin, options.image !== undefined, release);
  const hardened = hardenedRuns(
    twins.filter((twin) => !barTo(twin)),
    image,
    { signal, kernel },
  );
  const leftovers = new Set<string>();
  const noted = (report: Report): Report => {
    for (const leftover of report.run.leftovers) leftovers.add(leftover);
    return report;
  };
  const tryTwin = async (twin: Twin): Promise<TwinResult> => {
    const bar = barTo(twin);
    const weakened = (): Promise<Report> => runTwin(twin, 'weakened', image, { signal, kernel }).then(noted);
    const result = bar || signal.aborted ? null : await prove(twin, () => hardened(twin).then(noted), weakened);
    if (result && !(signal.aborted && result.standing === 'unproven')) return result;
    return { change: twin.change, standing: 'not-tried', why: bar ?? 'interrupted' };
  };

  const checks: CalibratedCheck[] = [];
  for (const id of ids) {
    const own = twins.filter(({ check }) => check === id);
    for (const runtime of own.length > 0
      ? RUNTIMES.filter((one) => own.some((twin) => twin.runtime === one))
      : [null]) {
      const results: TwinResult[] = [];
      for (const twin of own) if (twin.runtime === runtime) results.push(await tryTwin(twin));
      const check = { id, runtime, ...standingOf(results), twins: results };
      checks.push(check);
      if (!signal.aborted) onProgress?.(check);
    }
  }
  return { checks, interrupted: signal.aborted, leftovers: [...leftovers] };
}

/** Throws a UsageError for a bad request. */
export async function calibrate(options: CalibrateOptions = {}): Promise<Calibration> {
  const { only = [], runtime, kernel } = options;
  if (process.platform !== 'linux') throw new UsageError('calibrate runs on Linux only');
  if (runtime !== undefined && !RUNTIMES.includes(runtime))
    throw unknown('runtime', runtime, RUNTIMES, `the runtimes are ${RUNTIMES.join(', ')}`);
  if (kernel !== undefined && !statSync(kernel, { throwIfNoEntry: false })?.isFile())
    throw new UsageError(`--kernel must be a file, and "${kernel}" is not`);
  const ids = [...select(CHECKS, DEFAULT_SUITE, only)];
  const twins = TWINS.filter((twin) => ids.includes(twin.check) && twin.runtime === (runtime ?? twin.runtime));
  const journal = await Journal.open();
  let calibration: Calibration | undefined;
  try {
    calibration = await tryAll(ids, twins, await setUp(twins, options, journal), options);
    return calibration;
  } finally {
    const { leftovers } = await sweepOwn(journal, BACKENDS);
    calibration?.leftovers.push(...leftovers);
  }
}
