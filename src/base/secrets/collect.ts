// Gathers the literal values of secrets, so that they can be found again wherever a sandbox or a hook repeats them.
import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { isMap } from '../json.ts';
import { type Folders, isWording, workingFolder } from './allowlist.ts';
import { isSecretName } from './names.ts';
import { type Hide, hidePatterns, REDACTED } from './shapes.ts';
import { hideInCommand, hideVariable } from './words.ts';

const LARGEST_FILE = 1024 * 1024;
const ENV_FILE_IN_SCRIPT = /(?:^|\s)--env-file(?:=|\s+)(?:"([^"]+)"|'([^']+)'|([^\s;&|]+))/g;

/** Base64 may start with a slash too, but no folder is named like it. */
function isPath(value: string): boolean {
  if (!/^(?:unix:\/\/|~|\.{1,2})?\/[\p{L}\p{N} _.,:@/-]*$/u.test(value)) return false;
  return !value.split('/').some((part) => /^[A-Za-z\d]{16,}$/.test(part) && /[A-Z]/.test(part) && /\d/.test(part));
}

/** Whether the value is unlikely to turn up in a report by chance: as a word, a number or part of a digest. */
function isDistinctive(value: string, certain: boolean): boolean {
  if (isPath(value) || value.includes(REDACTED) || /\{([a-z][a-zA-Z.]+|env\.\w+)\}/.test(value)) return false;
  if (/^[\da-f.:]+$/i.test(value)) return value.length >= (certain ? 12 : 20);
  if (certain) return value.length >= (/^[a-z]+$/i.test(value) ? 10 : 6);
  return value.length >= 20 || (value.length >= 12 && /\d/.test(value));
}

/** A secret also travels without its quotes, its scheme or its encoding, or one line at a time. */
function partsOf(value: string): string[] {
  const bare = value.trim().replace(/^(["'])(.*)\1$/s, '$2');
  const parts = [value, bare, bare.replace(/^(Bearer|Basic|Token) +/i, '')];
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
async function readEnvFile(path: string): Promise<string> {
  try {
    return (await stat(path)).isFile() ? await text(createReadStream(path, { end: LARGEST_FILE })) : '';
  } catch {
    return '';
  }
}

const keepingIn =
  (secrets: Set<string>, folders: Folders): Hide =>
  (value, kind) => {
    // A word that is merely unknown may be a name that the report needs elsewhere.
    const pieces = new Set([value, ...value.split(/[:,=]/)]);
    const random = [...pieces].filter((piece) => piece.length >= 8 && !isWording(piece, folders));
    const parts = kind === 'unknown' ? [] : partsOf(value).filter((part) => isDistinctive(part, kind === 'secret'));
    for (const part of [...parts, ...random.filter((piece) => isDistinctive(piece, true))]) secrets.add(part);
    return value;
  };

/**
 * From an object such as a pod: its variables and headers, its commands, and fields that are named like secrets.
 * `onlyCertain` leaves out the values of ordinary variables, which often repeat a name or a label.
 */
export function secretsInObject(object: unknown, { onlyCertain = false } = {}): string[] {
  const secrets = new Set<string>();
  const folders = workingFolder();
  const keepAny = keepingIn(secrets, folders);
  const keep: Hide = (value, kind) => (kind === 'secret' || !onlyCertain ? keepAny(value, kind) : value);
  const visit = (value: unknown, field: string): void => {
    if (typeof value === 'string') {
      // `secretName` and `secretKeyRef` only point to one.
      if (isSecretName(field) && !/^secret[A-Z]/.test(field)) keep(value, 'secret');
      else hidePatterns(value, keep);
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
  return [...secrets];
}

/** From the commands, their `--env-file` files, and the variables of the environment that are secret or passed on. */
export async function collectSecrets(
  commands: string[][],
  environment: NodeJS.ProcessEnv,
  folders: Folders,
): Promise<string[]> {
  const secrets = new Set<string>();
  const keep = keepingIn(secrets, folders);
  const passOn = (name: string): string =>
    hideVariable(name, Object.hasOwn(environment, name) ? (environment[name] ?? '') : '', keep);

  for (const words of commands) {
    hideInCommand(words, { hide: keep, folders, depth: 0 });
    for (const [, name = ''] of words.join(' ').matchAll(/\{env\.(\w+)\}/g)) keep(environment[name] ?? '', 'secret');
    for (const [index, word] of words.entries()) if (/^(-e|--env)$/.test(words[index - 1] ?? '')) passOn(word);
  }
  const files = await Promise.all(
    [...new Set(commands.flatMap(envFilesOf))].map((file) =>
      readEnvFile(
        resolve(
          folders.cwd,
          file.replace('{here}', () => folders.here),
        ),
      ),
    ),
  );
  for (const line of files.flatMap((content) => content.split(/\r?\n/))) {
    const [, name, value] = /^(?:export\s+)?([^\s#=]+)\s*(?:=(.*))?$/s.exec(line.trimStart()) ?? [];
    if (name && value === undefined) passOn(name);
    else if (name && value) hideVariable(name, value, keep);
  }
  for (const name of Object.keys(environment)) if (isSecretName(name)) passOn(name);
  return [...secrets];
}
