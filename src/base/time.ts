// Monotonic time and bounded waiting.
export const now = (): number => performance.now();

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Node runs timers for as long as one is due, so two slow polls would keep all input waiting. */
const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(() => setImmediate(resolve), ms));

/** Polls until `look` gives something truthy. Null when the time runs out first. */
export async function until<T>(
  look: () => T | Promise<T>,
  timeout: number,
  every = 10,
): Promise<NonNullable<T> | null> {
  for (const end = now() + timeout; ; await pause(every)) {
    const last = now() >= end;
    const seen = await look();
    if (seen) return seen;
    if (last) return null;
  }
}

/** The promise's value, or null when the time runs out first. */
export async function within<T>(promise: Promise<T>, timeout: number): Promise<T | null> {
  let timer: NodeJS.Timeout | undefined;
  try {
    return await Promise.race([promise, new Promise<null>((resolve) => (timer = setTimeout(resolve, timeout, null)))]);
  } finally {
    clearTimeout(timer);
  }
}
