// What is wrong with a contract, and how it is told to its author.

import { UsageError } from '../base/errors.ts';
import { plain } from '../base/escape.ts';
import { redactText } from '../base/secrets/redact.ts';

/** Keys and list indices, from the top of the document. */
export type Path = readonly string[];

export interface Position {
  line: number;
  col: number;
}

export interface Problem {
  path: Path;
  message: string;
  /** Point at the key instead of its value. */
  atKey?: boolean;
}

/** A document as plain data, and the way back to where each part of it was written. */
export interface Source {
  name: string;
  value: unknown;
  locate(problem: Problem): Position | undefined;
}

export interface Complaint {
  name: string;
  position?: Position | undefined;
  message: string;
}

export const MOST_LISTED = 50;

const shorten = (text: string): string => (text.length > 80 ? `${text.slice(0, 80)}...` : text);

/** The author's own text inside a message. */
export function quoted(text: string): string {
  return `"${plain(shorten(redactText(text.slice(0, 1000))))}"`;
}

/** Refuses one value. `cause` completes the sentence that the value begins. */
export function refuse(value: string | number, cause: string): never {
  throw new UsageError(`${quoted(String(value))} ${cause}`);
}

export function dotted(path: Path): string {
  return path
    .map((step, index) => (/^\d+$/.test(step) ? `[${shorten(step)}]` : `${index > 0 ? '.' : ''}${shorten(step)}`))
    .join('');
}

export function complaintOf(source: Source, problem: Problem): Complaint {
  const subject = problem.atKey ? problem.path.slice(0, -1) : problem.path;
  const message = subject.length > 0 ? `${dotted(subject)}: ${problem.message}` : problem.message;
  return { name: source.name, position: source.locate(problem), message };
}

/** One `file:line:col: message` line for each, in the order of the file. */
export function refusal(complaints: Complaint[]): UsageError {
  const lines = complaints
    .toSorted(({ position: a }, { position: b }) => (a?.line ?? 0) - (b?.line ?? 0) || (a?.col ?? 0) - (b?.col ?? 0))
    .slice(0, MOST_LISTED)
    .map(({ name, position, message }) =>
      plain(`${name}${position ? `:${position.line}:${position.col}` : ''}: ${message}`),
    );
  if (complaints.length > MOST_LISTED) lines.push(`only the first ${MOST_LISTED} problems are listed`);
  return new UsageError(lines.join('\n'));
}

export function refuseAny(source: Source, problems: Problem[]): void {
  if (problems.length > 0) throw refusal(problems.map((problem) => complaintOf(source, problem)));
}
