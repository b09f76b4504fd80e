// One line that rewrites itself on a terminal. Anywhere else the results are all that is printed.
import type { Progress } from '../runner/run.ts';
import { terminalOptions } from './output.ts';

export interface ProgressDisplay {
  /** `stage` says which of several runs this is. */
  show(progress: Progress, stage?: string): void;
  clear(): void;
}

const CLEAR_LINE = '\r\x1b[2K';

export function progressDisplay(stream = process.stderr): ProgressDisplay {
  if (!stream.isTTY || process.env.CI || process.env.TERM === 'dumb') return { show() {}, clear() {} };
  const { width } = terminalOptions(stream);
  const running = new Set<string>();
  let [done, total] = [0, 0];
  return {
    show(progress, stage) {
      if (progress.kind === 'planned') [done, total] = [0, progress.total];
      if (progress.kind === 'started') running.add(progress.id);
      if (progress.kind === 'finished') {
        running.delete(progress.result.id);
        done++;
      }
      const doing = [...running].join(', ') || 'starting the sandbox';
      stream.write(CLEAR_LINE + `${stage ? `${stage}  ` : ''}${done}/${total}  ${doing}`.slice(0, width - 1));
    },
    clear: () => void stream.write(CLEAR_LINE),
  };
}
