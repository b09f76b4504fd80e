// Gathers the literal values of secrets, so that they can be found again wherever a sandbox or a hook repeats them.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { isMap } from '../json.ts';
import { type Folders, isWording, workingFolder } from './allowlist.ts';
import type { Found } from './known.ts';
import { isSecretName, isSwitch } from './names.ts';
import { type Hide, hidePatterns } from './shapes.ts';
import { hideInCommand, hideVariable } from './words.ts';

const ENV_FILE_IN_SCRIPT = /(?:^|\s)--env-file(?:=|\s+)(?:"([^"]+)"|'([^']+)'|([^\s;&|]+))/g;

/** Base64 may start with a slash too, but no folder is named like it. */
function isPath(value: string): boolean {
  if (!/^(?:unix:\/\/|~|\.{1,2})?\/[\p{L}\p{N} _.,:@/-]*$/u.test(value)) return false;
  // A password may start with a slash, and a path to a secret seldom ends in the root.
  if (/^\/[^/.]*$/.test(value) && !existsSync(value)) return false;
  return !value.split('/').some((part) => /^[A-Za-z\d]{16,}$/.test(part) && /[A-Z]/.test(part) && /\d/.test(part));
}

/** It switches something on, or says where the secret is. */
const isNoSecret = (value: string): boolean =>
  isPath(value) ||
  isSwitch(value) ||
  /^(\d{3}|.{0,2}|\$(\d|[a-z_]+|\{.*\}|\(.*)?)$|\[redacted|\{([a-z][a-zA-Z.]+|env\.\w+)\}/is.test(value);

/** Whether an ordinary variable's value is unlikely to turn up in a report by chance. */
const isDistinctive = (value: string): boolean =>
  value.length >= 20 || (value.length >= 12 && /\d/.test(value) && /^\d+$|[^\da-f.:]/i.test(value));

/** A secret also travels without its quotes, its scheme or its encoding, or one line at a time. */
function partsOf(value: string): string[] {
  const bare = value.trim().replace(/^(["'])(.*)\1$/s, '$2');
  const parts = [value, bare, bare.replace(/\s+/g, ' '), bare.replace(/^(Bearer|Basic|Token) +/i, '')];
  if (bare.includes('%'))
    parts.push(new URLSearchParams(`v=${bare.replace(/[+&]/g, encodeURIComponent)}`).get('v') ?? '');
  const pieces = bare.split(/\r?\n|; +/);
  return [...parts, ...pieces.map((piece) => piece.replace(/^\w+=(?=[^=])/, '')).filter((piece) => piece.length >= 12)];
}

function envFilesOf(words: string[]): string[] {
  return words.flatMap((word, index) => {
    if (words[index - 1] === '--env-file') return word;
    if (word.startsWith('--env-file=')) return word.slice('--env-file='.length);
    return [...word.matchAll(ENV_FILE_IN_SCRIPT)].map((match) => match[1] ?? match[2] ?? match[3] ?? '');
  });
}

/** A file that cannot be read is the launcher's to complain about. A pipe is left for the launcher to drain. */
export function linesIn(file: string, { cwd, here }: Folders): string[] {
  const path = resolve(
    cwd,
    file.replace('{here}', () => here),
  );
  try {
    return statSync(path).isFile() ? readFileSync(path, 'utf8').split(/\r?\n/) : [];
  } catch {
    return [];
  }
}

const keepingIn =
  (found: Found, folders: Folders, onlyCertain = false): Hide =>
  (value, kind) => {
    const keep = (parts: string[], certain: boolean): void => {
      for (const part of parts) if (!isNoSecret(part) && !found.get(part)) found.set(part, certain);
    };
    if (kind === 'secret') keep(partsOf(value), true);
    else if (onlyCertain) return value;
    else if (kind === 'variable') keep(partsOf(value).filter(isDistinctive), false);
    // A word that is merely unknown may be a name that the report needs elsewhere.
    const isRandom = (piece: string): boolean =>
      !/^(.{0,7}|[\da-f.:]{0,11})$/is.test(piece) && !isWording(piece, folders);
    keep([value, ...value.split(/[:,=]/)].filter(isRandom), false);
    return value;
  };

/**
 * From an object such as a pod or a request: its variables and headers, its commands, and fields that are named like
 * secrets. `onlyCertain` leaves out the values of ordinary variables, which often repeat a name or a label.
 */
export function secretsInObject(object: unknown, { onlyCertain = false } = {}): Found {
  const [found, folders]: [Found, Folders] = [new Map(), workingFolder()];
  const keep = keepingIn(found, folders, onlyCertain);
  const visit = (value: unknown, field: string): void => {
    if (typeof value === 'string' || typeof value === 'number') {
      // `secretName` and `secretKeyRef` only point to one.
      if (isSecretName(field) && !/^secret[A-Z]/.test(field)) keep(String(value), 'secret');
      else hidePatterns(String(value), keep);
    } else if (Array.isArray(value)) {
      hideInCommand(
        value.filter((word) => typeof word === 'string'),
        { hide: keep, folders, depth: 0 },
      );
      for (const item of value) visit(item, '');
    } else if (isMap(value)) {
      if (typeof value.name === 'string' && typeof value.value === 'string')
        hideVariable(value.name, value.value, keep);
      for (const [name, item] of Object.entries(value)) visit(item, name);
    }
  };
  visit(object, '');
  return found;
}

/** From `NAME=value` entries, as an image or a process has them. */
export const secretsInVariables = (entries: string[]): Found =>
  secretsInObject(Object.fromEntries(entries.map((entry) => entry.split(/=(.*)/s))), { onlyCertain: true });

/** From the commands, their `--env-file` files, and the variables of the environment that are secret or passed on. */
export function collectSecrets(commands: string[][], environment: NodeJS.ProcessEnv, folders: Folders): Found {
  const found: Found = new Map();
  const keep = keepingIn(found, folders);
  const passOn = (name: string): string =>
    hideVariable(name, Object.hasOwn(environment, name) ? (environment[name] ?? '') : '', keep);

  for (const words of commands) {
    hideInCommand(words, { hide: keep, folders, depth: 0 });
    for (const [, name = ''] of words.join(' ').matchAll(/\{env\.(\w+)\}/g)) keep(environment[name] ?? '', 'secret');
    for (const [index, word] of words.entries()) if (/^(-e|--env)$/.test(words[index - 1] ?? '')) passOn(word);
  }
  for (const line of commands.flatMap(envFilesOf).flatMap((file) => linesIn(file, folders))) {
    const [, name, value] = /^(?:export\s+)?([^\s#=]+)\s*(?:=(.*))?$/s.exec(line.trimStart()) ?? [];
    if (name && value === undefined) passOn(name);
    else if (name && value) hideVariable(name, value, keep);
  }
  for (const name of Object.keys(environment)) if (isSecretName(name)) passOn(name);
  return found;
}
