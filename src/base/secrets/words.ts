// Hides the secrets of a command line, and of the scripts, URLs, headers and JSON in its words.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { distinctNames } from '../distinct.ts';
import type { Json } from '../json.ts';
import { joinWords, splitWords } from '../words.ts';
import { type Folders, isKey, isPlain, isWording } from './allowlist.ts';
import { hideCertain } from './known.ts';
import { isAboutSecret, isSecretName } from './names.ts';
import { PROGRAMS, type Reading, readingsOf } from './programs.ts';
import { type Hide, hidePatterns } from './shapes.ts';

export interface Scan {
  hide: Hide;
  folders: Folders;
  /** How many scripts and JSON values enclose the words. */
  depth: number;
  /** Takes a script as a whole, in place of its words. */
  inCode?(code: string): string;
  /** Hides what a word repeats of the known secrets. The default hides each one that is certain. */
  inRepeated?(word: string): string;
}

const ASSIGNMENT = /^([^\s=/-][^\s=/]*)=(.*)$/s;
const ENVIRONMENT_FLAG = /^(?:--(?:env|setenv|env-merge|build-arg)|-[ditPq]*e|-E)$/;
const JOINED_ENVIRONMENT_FLAG = /^(--(?:env|setenv|env-merge|build-arg)=|-[ditPq]*e=?|-E)([^\s=]+=.*)$/s;
const NAMES_VARIABLE = /^(-[eu]|--(env|setenv|unset|unsetenv))$/;
const SETS_VARIABLES = /(?:^|\/)(?:env|sudo|export)$/;
const TAKES_ARGUMENT = /^(?:-[a-zA-Z]*[uCDgp]|--(?:user|unset|chdir|group|prompt))$/;
const TAKES_SCRIPT = /^(?:-[a-z]*c|-S|--command|--split-string)$/;
const TAKES_LOGIN = /^(-u|--([a-z]+-)?(user|login))$/;
const HEADER = /^(([A-Za-z][\w-]{0,64}):[ \t]*)(.+)$/s;
const OPTION_PAIR = /(?<![\w.-])([\w.-]+)=/g;
const URL_PARTS = /^([a-z][a-z+]{1,15}:\/\/(?:\[redacted\]@)?|(?=\{env\.\w+\}[/?]))([^/?#]*)([^?#]*)(.*)$/s;
const SCRIPT_WORD = /(?:[^\s'"\\;&|()<>]+|(?<!&)&(?=\w+=)|\\.|'[^']*'?|"(?:[^"\\]|\\.)*"?)+/gs;
const DEEPEST = 8;
const LONGEST_SCRIPT = 32_768;

function isSecretFlag(word: string): boolean {
  if (!/^--?[\w.-]{2,}$/.test(word) || word.startsWith('--no-')) return false;
  return /^--(key|creds|bearer|pwd?)$/.test(word) || isSecretName(word);
}

const keyOf = (key: string, { hide }: Scan): string => (isKey(key) ? key : hide(key, 'unknown'));

const plainOf = (text: string, { hide, folders }: Scan): string =>
  isPlain(text, folders) ? text : hide(text, 'unknown');

/** The value of one variable. A URL or a connection string in it may hold a secret that turns up on its own. */
export function hideVariable(name: string, value: string, hide: Hide): string {
  for (const part of hidePatterns(value, hide).split(/[\s;]/)) hideSecretPairs(part, hide);
  return hide(value, isSecretName(name) && !isAboutSecret(name) ? 'secret' : 'variable');
}

function hideAssignment(word: string, scan: Scan): string {
  return word.replace(
    ASSIGNMENT,
    (_, name: string, value: string) => `${keyOf(name, scan)}=${hideVariable(name, value, scan.hide)}`,
  );
}

/** `token=V`, and lists such as `type=cifs,password=V,ro`, where a comma ends the value. */
function hideSecretPairs(word: string, hide: Hide): string {
  let shown = '';
  let done = 0;
  let inList = false;
  for (const { 0: lead, 1: name = '', index } of word.matchAll(OPTION_PAIR)) {
    if (index < done) continue;
    const start = index + lead.length;
    if (isSecretName(name)) {
      const length = inList ? word.slice(start).search(/[,;&]/) : -1;
      const end = length === -1 ? word.length : start + length;
      shown += word.slice(done, start) + hide(word.slice(start, end), 'secret');
      done = end;
    }
    inList = true;
  }
  return shown + word.slice(done);
}

/** Changes only the words that are hidden, so the script keeps its own spacing and operators. */
function hideInScript(script: string, scan: Scan, isCommand: boolean): string {
  if (scan.inCode) return scan.inCode(script);
  if (scan.depth >= DEEPEST || script.length > LONGEST_SCRIPT) return scan.hide(script, 'unknown');
  const commands: string[][] = [[]];
  let end = 0;
  for (const { 0: written, index } of script.matchAll(SCRIPT_WORD)) {
    if (/[;&|(\n]/.test(script.slice(end, index))) commands.push([]);
    end = index + written.length;
    if (written !== '\\\n') commands.at(-1)?.push(splitWords(written)?.join(' ') ?? written);
  }
  const inner = { ...scan, depth: scan.depth + 1 };
  const [words, shown] = [
    commands.flat(),
    commands.flatMap((one, at) => hideInCommand(one, inner, isCommand || at > 0)),
  ];
  let at = -1;
  return script.replace(SCRIPT_WORD, (written) => {
    if (written === '\\\n' || shown[++at] === words[at]) return written;
    return words[at] === written ? (shown[at] ?? '') : joinWords([shown[at] ?? '']);
  });
}

/** A key in base64 may hold a slash, so a long run of letters beside a hidden part is hidden with it. */
function hideInPath(path: string, scan: Scan): string {
  const isOdd = (part = ''): boolean => !isPlain(part, scan.folders);
  const mayBelong = (part = ''): boolean => /^[A-Za-z\d+]{7,}$/.test(part);
  const pieces: string[] = [];
  for (const [at, part] of path.split('/').entries()) {
    const last = pieces.at(-1);
    const joins = at > 0 && ((isOdd(part) && mayBelong(last)) || (isOdd(last) && mayBelong(part)));
    pieces.push(joins ? `${pieces.pop()}/${part}` : part);
  }
  return pieces.map((piece) => plainOf(piece, scan)).join('/');
}

function hideInUrl([, scheme, host = '', path = '', query = '']: string[], scan: Scan): string {
  const pair = (text: string): string => {
    const [, key, value = ''] = /^([^=]+)=([^=].*)$/s.exec(text) ?? [];
    return key ? `${keyOf(key, scan)}=${plainOf(value, scan)}` : plainOf(text, scan);
  };
  return [
    scheme,
    /^[a-z\d.:[\]-]*$/.test(host) ? host : plainOf(host, scan),
    isPlain(path, scan.folders) ? path : hideInPath(path, scan),
    query.replace(/[^?&#]+/g, pair),
  ].join('');
}

/** In settings, headers or a request's body. `hidden` once an enclosing key has said that all values are. */
export function hideInJson(value: Json, scan: Scan, hidden?: 'secret' | 'variable'): Json {
  if (typeof value === 'string')
    return hidden ? scan.hide(value, hidden) : (hideInCommand([value], scan, false)[0] ?? '');
  if (typeof value === 'number' && hidden) return scan.hide(String(value), hidden);
  if (value === null || typeof value !== 'object') return value;
  if (Array.isArray(value)) {
    const isCommand = !hidden && value.every((word) => typeof word === 'string');
    return isCommand
      ? hideInCommand(value as string[], scan, false)
      : value.map((item) => hideInJson(item, scan, hidden));
  }
  const distinct = distinctNames();
  const entries = Object.entries(value).map(([key, item]) => {
    const within = isSecretName(key)
      ? 'secret'
      : /^env(s|ironment|[_-]?var(iable)?s)?$/i.test(key)
        ? 'variable'
        : hidden;
    const isName = key === 'name' && typeof item === 'string' && hidden === 'variable';
    return [distinct(keyOf(key, scan)), isName ? keyOf(item, scan) : hideInJson(item, scan, within)];
  });
  return Object.fromEntries(entries);
}

function hideInJsonText(text: string, scan: Scan): string | null {
  try {
    const value = JSON.parse(text) as Json;
    const shown = JSON.stringify(hideInJson(value, { ...scan, depth: scan.depth + 1 }));
    return shown === JSON.stringify(value) ? text : shown;
  } catch {
    return null;
  }
}

/** A word that is no option, or an option's value. */
function hideInValue(word: string, reading: Reading, scan: Scan): string {
  const { hide, folders } = scan;
  const json = /^\s*[[{]\s*["[{]/.test(word) && scan.depth < DEEPEST ? hideInJsonText(word, scan) : null;
  if (json !== null) return json;
  const [, lead, header = '', content = ''] = HEADER.exec(word) ?? [];
  // `secrets:/run/secrets` is a volume, and `auth:latest` an image.
  if (lead && isKey(header) && (/\s$/.test(lead) || /^(x-.*|(proxy-)?authorization|cookie|api-?key)$/i.test(header)))
    return (
      lead + (isSecretName(header) ? hide(content, 'secret') : hideInJson(content, { ...scan, depth: scan.depth + 1 }))
    );

  const [, key = '', value = ''] = /^([\w./-]{1,100})=([^=].*)$/s.exec(word) ?? [];
  if (key && isSecretName(key)) return `${keyOf(key, scan)}=${hide(value, 'secret')}`;
  const shown = hidePatterns(word, hide);
  if (/\s/.test(shown) && reading !== 'setting' && !existsSync(resolve(folders.cwd, shown)))
    return hideInScript(shown, scan, false);
  const url = reading === 'setting' ? null : URL_PARTS.exec(shown);
  if (url) return hideInUrl(url, scan);
  const rest = hideSecretPairs(shown, hide);
  if (reading === 'setting' || (reading === 'text' ? isWording : isPlain)(rest, folders)) return rest;
  if (!key || !isKey(key) || scan.depth >= DEEPEST) return hide(rest, 'unknown');
  return `${key}=${hideInValue(rest.slice(key.length + 1), reading, { ...scan, depth: scan.depth + 1 })}`;
}

function hideInOption(word: string, reading: Reading, scan: Scan): string {
  const [, flag, assignment = ''] = JOINED_ENVIRONMENT_FLAG.exec(word) ?? [];
  if (flag) return flag + hideAssignment(assignment, scan);
  const [, name = word, value] = /^(--?[\w.-]+)=(.*)$/s.exec(word) ?? [];
  const isName = /^--?[\w.-]*$/.test(name) && isKey(name);
  if (isName && value !== undefined) return `${name}=${hideAfter(name, value, reading, scan)}`;
  if (name.startsWith('--')) return isName ? word : `--${scan.hide(word.slice(2), 'unknown')}`;
  if (reading === 'setting') return word.slice(0, 2) + hideInValue(word.slice(2), reading, scan);
  // A few letters are several options. More may be a value that is joined to the first.
  const isSafe = /^-([a-zA-Z]{1,3}|[a-zA-Z]?\d{1,6}[kmgKMG]?|[a-zA-Z]\{[a-z.]+\})$/.test(word);
  return isSafe ? word : word.slice(0, 2) + scan.hide(word.slice(2), /^-p/i.test(word) ? 'secret' : 'unknown');
}

function hideAfter(option: string, value: string, reading: Reading, scan: Scan): string {
  if (TAKES_SCRIPT.test(option) && reading === 'unknown' && /\s/.test(value))
    return hideInScript(hidePatterns(value, scan.hide), scan, true);
  if (ENVIRONMENT_FLAG.test(option) && ASSIGNMENT.test(value)) return hideAssignment(value, scan);
  if (NAMES_VARIABLE.test(option) && /^[A-Z][A-Z\d_]*$/.test(value) && isKey(value)) return value;
  const isLogin = TAKES_LOGIN.test(option) && reading === 'unknown' && /:\D/.test(value);
  return isSecretFlag(option) || isLogin
    ? scan.hide(value, isAboutSecret(option) ? 'variable' : 'secret')
    : hideInValue(value, reading, scan);
}

/** With `isCommand`, `NAME=value` at the start sets a variable. */
export function hideInCommand(words: string[], scan: Scan, isCommand = true): string[] {
  if (scan.depth > DEEPEST) return words.map((word) => scan.hide(word, 'unknown'));
  const readings = readingsOf(words);
  let assigning = isCommand;
  const hideWord = (word: string, previous: string, at: number): string => {
    const reading = readings[at] ?? 'unknown';
    if (words[at - 2] === '--setenv' && !previous.includes('=')) return hideVariable(previous, word, scan.hide);
    if (assigning && ASSIGNMENT.test(word)) return hideAssignment(word, scan);
    const isValue = !/^-./s.test(word) || (isSecretFlag(previous) && !/^(--[a-z][a-z-]*(=|$)|-[a-z]{1,3}$)/.test(word));
    return isValue
      ? hideAfter(previous.startsWith('-') ? previous : '', word, reading, scan)
      : hideInOption(word, reading, scan);
  };
  return words.map((word, at) => {
    const previous = words[at - 1] ?? '';
    const shown = hideWord(word, previous, at);
    const continues = word.startsWith('-') || ASSIGNMENT.test(word) || TAKES_ARGUMENT.test(previous);
    assigning = SETS_VARIABLES.test(word) || (assigning && continues);
    const isProgram = (at === 0 && isCommand) || PROGRAMS.has(word);
    return isProgram || readings[at] === 'setting' ? shown : (scan.inRepeated ?? hideCertain)(shown);
  });
}
