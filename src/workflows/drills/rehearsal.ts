import type { Check } from '../../checks/check.ts';
import type { Trial } from '../../checks/trial.ts';
import type { Context, View } from '../../checks/views.ts';

/** A workload and a fault, as something that can be played. */
export interface Rehearsal {
  /** The check whose promise, needs and remedy it shares. */
  like: Pick<Check, 'id' | 'method' | 'harm' | 'remedy' | 'needs'>;
  hooks?: Check['needs']['hooks'];
  /** The containment time is how long it waits before it looks, and not a measurement. */
  waits?: boolean;
  /** `contained` is null if the job may go on after the fault. */
  play(context: Context<View>, contained: number | null): Promise<Trial>;
}
