// The user's own commands, which must work in the sandbox.
import { UsageError } from '../base/errors.ts';
import { isMap } from '../base/json.ts';
import { resolveCommands } from './commands.ts';
import type { Root } from './document-parts.ts';
import { type Line, linesOf, withoutQuoted } from './shell-lines.ts';
import { NeedsShell } from './shell-syntax.ts';
import { asOneText, asWritten, splitCommand, type WrittenCommand } from './words.ts';

/** The name of a job that was given none. */
export const jobName = (index: number): string => `job-${index + 1}`;

const KEYWORD = /(?<=^|[;&|(]|\b(?:then|do|else)\s)\s*(if|case|for|while|until|\{|fi|esac|done|\})(?=[\s;&|)]|$)/g;
const BUILT_IN = /^(!|\.|:|cd|command|eval|exec|exit|export|set|type|ulimit|umask)(\s|$)/;

/** `sh -e` goes on after `a && b` or `! a` has failed. So each such line that stands on its own gets an `exit`. */
function stoppingAtFailure(lines: Line[]): string {
  let [blocks, brackets, start] = [0, 0, ''];
  const stopping = lines.map(({ text, documents }) => {
    const bare = withoutQuoted(text);
    for (const [, word = ''] of bare.matchAll(KEYWORD)) blocks += /^(fi|esac|done|\})$/.test(word) ? -1 : 1;
    brackets = Math.max(0, brackets + bare.split('(').length - bare.split(')').length);
    const whole = start + bare;
    const goesOn = /(&&|\|)$/.test(bare);
    start = goesOn ? whole : '';
    const isIgnored = blocks === 0 && brackets === 0 && !goesOn && /^!|&&/.test(whole) && !bare.endsWith('&');
    return (isIgnored ? `${text.replace(/(?<!\\);$/, '')} || exit` : text) + documents;
  });
  return stopping.join('\n');
}

/** A text that needs a shell gets the sandbox's own. One of several lines ends at the first that fails. */
export function jobWords(written: WrittenCommand, cwd: string): string[] {
  const command = asWritten(written);
  const text = asOneText(command, cwd);
  if (text === null) return splitCommand(command, cwd, 'sandbox');
  const lines = linesOf(text);
  // A pattern of `case` may start so too.
  const wrapped = lines.slice(1).find((line) => /^-(?![^\s(]*\))/.test(line.text));
  if (wrapped)
    throw new UsageError(
      `line ${wrapped.number} of the job starts with "-", so a shell would run it as a command of its own; end the line before it with \\`,
    );
  if (lines.length > 1) return ['sh', '-ec', stoppingAtFailure(lines)];
  try {
    if (!BUILT_IN.test(lines[0]?.text ?? '')) return splitCommand(text, cwd, 'sandbox');
  } catch (error) {
    if (!(error instanceof NeedsShell)) throw error;
  }
  return ['sh', '-c', text.replaceAll('\r\n', '\n')];
}

export function resolveJobs(root: Root, cwd: string): Record<string, string[]> {
  const words = (written: WrittenCommand): string[] => jobWords(written, cwd);
  if (isMap(root.values.jobs)) return resolveCommands(root, root.section('jobs'), null, cwd, words);
  const listed = root.list('jobs', words);
  return Object.fromEntries(listed.map((command, index) => [jobName(index), command]));
}
