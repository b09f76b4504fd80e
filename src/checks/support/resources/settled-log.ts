// An engine writes its log behind the workload's back, and on a slow machine well after the workload has moved on.
import { now, sleep } from '../../../base/time.ts';

type Size = number | 'none' | null;

const SHORTEST_PAUSE_MS = 100;
const MOST_READINGS = 25;

/** The most that the log held, once it stands still or is past `enough`. Null if it was lost, or never came to rest. */
export async function settledLog(read: () => Promise<Size>, enough: number): Promise<Size> {
  const sizes: number[] = [];
  while (sizes.length < MOST_READINGS) {
    const asked = now();
    const size = await read();
    if (typeof size !== 'number' || size > enough) return size;
    if (size === sizes.at(-1)) return Math.max(...sizes);
    sizes.push(size);
    // An engine that is slow to answer is slow to write.
    await sleep(Math.max(SHORTEST_PAUSE_MS, now() - asked));
  }
  return null;
}
