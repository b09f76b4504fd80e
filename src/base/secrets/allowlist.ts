// What is known to be safe to store. Whatever these tests do not recognise is hidden.

import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';

/** Where relative paths and {here} lead. */
export interface Folders {
  cwd: string;
  here: string;
}

export const workingFolder = (): Folders => ({ cwd: '.', here: '.' });

const LONGEST_PATH = 4096;

/** Placeholders, a shell's variables, digests, the run's own names and what is hidden already. */
const REFERENCES =
  /\{([a-z]+(\.[a-z]+([A-Z][a-z]+)?|\.base64)?|env\.\w+)\}|\$\{?([A-Z_]+\b|[a-z_]+\b|[\d@*?!$#])\}?|@?sha256:[\da-f]{64}|sandproof-[\da-f]{8}(-[\da-f]{4,8}\b)?|\[redacted(:[\da-f]+)?\]/g;

const WORD = /^\p{Ll}{0,24}$/u;
const AMOUNT = /^\d{1,15}([kKMGT]i?B?|[mgt]b?|kb|ms|[bBshd])?$/;
const TERM = /^(v|x|k|s|ipv|sha|base|utf|eth|arm|amd|aarch|fd|tcp|udp|http|tls|cgroup|python|node|overlay)\d{1,3}s?$/;

/** As in `Memory`, `exitCode`, `DEBUG` and `OOMKilled`. Random letters seldom fall into so few and such long parts. */
const NAME =
  /^(?=.{1,40}$)(\p{Lu}{1,20}|(\p{Lu}{0,4}\p{Ll}{2,})(\p{Lu}(?=\p{Ll}*[aeiouy])\p{Ll}{2,}|Id|Up|Of|As|To|Ms|Url){0,4}(\p{Lu}{2,4})?)$/u;

const isPlainPart = (part: string): boolean => WORD.test(part) || AMOUNT.test(part) || TERM.test(part);
const isNamePart = (part: string): boolean => isPlainPart(part) || NAME.test(part.replace(/^\d{1,15}/, ''));

/** A name may have an abbreviation among its lower-case letters. Random letters have more. */
const isJumbled = (text: string): boolean =>
  text.split(/[^\w.+/-]/).some((word) => (word.match(/[A-Z]{2}[a-z]|[a-z][A-Z]{2}(?![a-z])/g)?.length ?? 0) > 1);

/** The name of an option, a header, a variable or a field. */
export const isKey = (text: string): boolean =>
  !isJumbled(text) &&
  text.split(/[-_./]/).every((part) => isNamePart(part) || /^([A-Z]{1,12}|[a-z]{1,12})\d{1,3}$/.test(part));

/** What is left of a path after its start that exists. */
function beyondExisting(piece: string, { cwd, here }: Folders): string {
  if (piece.length > LONGEST_PATH || piece.includes('\0')) return piece;
  const programs = /^[a-z][a-z\d.+_-]*$/.test(piece) ? (process.env.PATH ?? '').split(delimiter) : [];
  if (programs.some((folder) => existsSync(join(folder, piece)))) return '';
  const parts = piece.replace(/^\{here\}/, () => resolve(here)).split('/');
  const missing = parts.findIndex((_, at) => !existsSync(resolve(cwd, parts.slice(0, at + 1).join('/') || '/')));
  return missing < 0 ? '' : parts.slice(missing).join('/');
}

function consistsOf(text: string, between: RegExp, isPart: (part: string) => boolean, folders: Folders): boolean {
  const fits = (piece: string): boolean => {
    const bare = piece.replace(REFERENCES, '-');
    return !isJumbled(bare) && bare.split(between).every(isPart);
  };
  const exists = (piece: string): boolean => fits(piece) || fits(beyondExisting(piece, folders));
  return exists(text) || (text.length <= LONGEST_PATH && text.split(/[:,=]/).every(exists));
}

/** Lower-case words, numbers, sizes, placeholders and paths that exist, alone or in a list. */
export function isPlain(text: string, folders: Folders): boolean {
  if (/^([^\p{L}\d]{0,3}|GET|POST|PUT|PATCH|DELETE|(SIG)?(KILL|TERM|INT))$/u.test(text)) return true;
  const values = text.replace(/(?<=^|,)([\w.-]{1,64})=(?=[^=])/g, (pair, key: string) => (isKey(key) ? '' : pair));
  return consistsOf(values, /[-_./:,;=~ ]|\+(?=json|xml)/, isPlainPart, folders);
}

/** A wider test, for messages and free text: capitals and punctuation may be there too. */
export function isWording(text: string, folders: Folders): boolean {
  return text.length <= 5 || consistsOf(text, /[^\p{L}\d]/u, isNamePart, folders);
}
