// The terminal. A reader that has gone away must not end a run, whose report is still wanted.

import { plainLines } from '../base/escape.ts';
import { hidePatterns, REDACTED } from '../base/secrets/shapes.ts';
import type { TerminalOptions } from '../formats/layout.ts';

for (const stream of [process.stdout, process.stderr]) stream.on('error', () => 'nobody is listening');

export function terminalOptions(stream: NodeJS.WriteStream): TerminalOptions {
  const { FORCE_COLOR, NO_COLOR, TERM } = process.env;
  const color = FORCE_COLOR ? FORCE_COLOR !== '0' : Boolean(stream.isTTY) && !NO_COLOR && TERM !== 'dumb';
  return { color, width: stream.isTTY ? Math.min(stream.columns || 100, 140) : 120 };
}

/** For text that a format has already made safe. */
export function print(text: string): void {
  process.stdout.write(text.endsWith('\n') ? text : `${text}\n`);
}

/** For any other text. */
export function say(text: string): void {
  print(plainLines(text).join('\n'));
}

/** A complaint may quote what was typed, which may hold a token. */
export function printError(message: string): void {
  process.stderr.write(`${plainLines(hidePatterns(message, () => REDACTED)).join('\n')}\n`);
}

export function complain(message: string): void {
  printError(`sandproof: ${message}`);
}
