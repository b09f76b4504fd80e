import { guardLine, plain } from '../base/escape.ts';
import { print } from './output.ts';

/** Each entry stays one line, so that a report's text cannot begin a line of its own. */
export function sayEach(lines: string[]): void {
  print(lines.map((line) => guardLine(plain(line))).join('\n'));
}
