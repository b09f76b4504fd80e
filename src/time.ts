// Monotonic time and bounded waiting.
export const now = (): number => performance.now();

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Polls until `look` gives something truthy. Null when the time runs out first. */
export async function until<T>(
  look: () => T | Promise<T>,
  timeout: number,
  every = 10,
): Promise<NonNullable<T> | null> {
  for (const end = now() + timeout; ; await sleep(every)) {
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
