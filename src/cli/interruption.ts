import { complain } from './output.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** A terminal and a parent such as npm may each pass on the same Ctrl-C. */
const ECHO_MS = 1000;

/** The first signal ends the work in good order. A later one leaves at once, and the rest to `clean`. */
export async function interruptible<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const controller = new AbortController();
  let first = 0;
  const interrupt = (): void => {
    if (first === 0) {
      first = Date.now();
      complain('interrupted; cleaning up');
      controller.abort();
    } else if (Date.now() - first > ECHO_MS) {
      complain('run "sandproof clean" to finish');
      process.exit(130);
    }
  };
  for (const signal of SIGNALS) process.on(signal, interrupt);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
