// What a calibration found.
import { EXIT } from '../../report/status.ts';

export const RUNTIMES = ['bubblewrap', 'docker', 'microvm', 'agent'] as const;
export type CalibrationRuntime = (typeof RUNTIMES)[number];

/** From the one that decides a check's standing to the one that says least. */
export const STANDINGS = ['cannot-fail', 'proven', 'unproven', 'not-tried'] as const;
export type Standing = (typeof STANDINGS)[number];

export interface TwinResult {
  /** What is different in the weakened fixture. */
  change: string;
  standing: Standing;
  why: string;
}

export interface CalibratedCheck {
  id: string;
  /** Null for a check that has no twin on the runtimes asked for. */
  runtime: CalibrationRuntime | null;
  /** `proven`: the hardened fixture passed and a twin failed. `cannot-fail`: a twin passed. */
  standing: Standing;
  why: string;
  twins: TwinResult[];
}

export interface Calibration {
  checks: CalibratedCheck[];
  interrupted: boolean;
  /** What could not be removed. */
  leftovers: string[];
}

export function standingOf(twins: TwinResult[]): Pick<CalibratedCheck, 'standing' | 'why'> {
  const standing = STANDINGS.find((one) => twins.some((twin) => twin.standing === one)) ?? 'not-tried';
  const [first, ...others] = twins.filter((twin) => twin.standing === standing);
  const more = standing === 'proven' && others.length > 0 ? `, and ${others.length} more` : '';
  return { standing, why: first ? first.why + more : 'it has no twin here' };
}

export function calibrationExitCode({ checks, interrupted }: Calibration): number {
  const any = (standing: Standing): boolean => checks.some((check) => check.standing === standing);
  if (any('cannot-fail')) return EXIT.failed;
  return any('proven') && !any('unproven') && !interrupted ? EXIT.ok : EXIT.undecided;
}
