// One line that rewrites itself on a terminal.
import { now } from '../base/time.ts';
import type { Progress } from '../runner/controls.ts';
import { terminalOptions } from './output.ts';

export interface ProgressDisplay {
  /** `stage` says which of several runs this is. */
  show(progress: Progress, stage?: string): void;
  clear(): void;
}

const CLEAR_LINE = '\r\x1b[2K';

const isLog = (stream: NodeJS.WriteStream): boolean =>
  !stream.isTTY || Boolean(process.env.CI) || process.env.TERM === 'dumb';

/** For work of many runs. In a log, each run gets a line as it starts. */
export function stagedDisplay(stream = process.stderr): ProgressDisplay {
  if (!isLog(stream)) return progressDisplay(stream);
  const began = now();
  return {
    show({ kind }, stage) {
      if (kind === 'planned') stream.write(`${String(Math.round((now() - began) / 1000)).padStart(4)} s  ${stage}\n`);
    },
    clear() {},
  };
}

export function progressDisplay(stream = process.stderr): ProgressDisplay {
  if (isLog(stream)) return { show() {}, clear() {} };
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
