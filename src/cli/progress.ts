// One line that rewrites itself on a terminal, and a plain line for each result anywhere else.
import { resultLine } from '../formats/terminal.ts';
import type { Progress } from '../runner/run.ts';
import { terminalOptions } from './output.ts';

export interface ProgressDisplay {
  show(progress: Progress): void;
  clear(): void;
}

const CLEAR_LINE = '\r\x1b[2K';

export function progressDisplay(stream = process.stderr): ProgressDisplay {
  const options = terminalOptions(stream);
  const live = Boolean(stream.isTTY) && !process.env.CI && process.env.TERM !== 'dumb';
  const running = new Set<string>();
  let [done, total] = [0, 0];
  return {
    show(progress) {
      if (progress.kind === 'planned') total = progress.total;
      if (progress.kind === 'started') running.add(progress.id);
      if (progress.kind === 'finished') {
        running.delete(progress.result.id);
        done++;
        if (!live && progress.result.observation !== null) stream.write(`${resultLine(progress.result, options)}\n`);
      }
      const doing = [...running].join(', ') || 'starting the sandbox';
      if (live) stream.write(CLEAR_LINE + `${done}/${total}  ${doing}`.slice(0, options.width - 1));
    },
    clear: () => void stream.write(live ? CLEAR_LINE : '\n'),
  };
}
