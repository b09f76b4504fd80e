// Readers of single values. Each returns the resolved form, or throws a UsageError that says what to write.

import { existsSync } from 'node:fs';
import { isIP } from 'node:net';
import { homedir } from 'node:os';
import { join, posix, resolve } from 'node:path';
import { CAPABILITIES } from '../base/capabilities.ts';
import { closest } from '../base/suggest.ts';
import { DEFAULT_BROKER, type FolderName } from './names.ts';
import { parsePorts, portsText } from './ports.ts';
import { refuse } from './problems.ts';
import { parseBytes, parseCores, parseCount, parseDuration } from './units.ts';

type Amount = (value: string | number) => number;

// Engines read 0 as "no limit", and a reader as "none at all".
const positive =
  (parse: Amount): Amount =>
  (value) =>
    parse(value) || refuse(value, 'is not more than zero; leave the key out to set no amount');

export const count = positive(parseCount);
export const size = positive(parseBytes);
export const cores = positive(parseCores);

/** A timer set for longer than this fires at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

export function delay(value: string | number): number {
  const milliseconds = parseDuration(value);
  return milliseconds <= LONGEST_TIMER ? milliseconds : refuse(value, 'is more than 24 days; a bare number is seconds');
}

export const duration = positive(delay);

export function memorySize(value: string | number): number {
  const bytes = size(value);
  return bytes >= 65_536 ? bytes : refuse(value, `is only ${bytes} bytes of memory; give a unit, as in 128MiB`);
}

export function text(value: string | number): string {
  const trimmed = String(value).trim();
  if (trimmed.includes('\0')) refuse(value, 'holds a NUL character');
  return trimmed || refuse(value, 'is empty; give a value or leave it out');
}

export function yesOrNo(value: boolean | string): boolean {
  if (/^(true|yes|on)$/i.test(String(value))) return true;
  return /^(false|no|off)$/i.test(String(value)) ? false : refuse(String(value), 'is neither true nor false');
}

export function insidePath(value: string): string {
  const path = text(value);
  if (!path.startsWith('/')) refuse(value, 'is not absolute; a path inside the sandbox starts with /');
  return posix.resolve(path);
}

export function folderPath(name: FolderName): (value: string) => string {
  return (value) => {
    if (value.trim() === `{${name}}`) return `{${name}}`;
    if (!value.includes('{')) return insidePath(value);
    return refuse(value, `is neither an absolute path inside the sandbox nor "{${name}}"`);
  };
}

export function resultPath(value: string): string {
  const path = text(value);
  const normal = posix.normalize(path);
  if (path.startsWith('/') || path.split('/').includes('..') || normal === '.' || normal.endsWith('/')) {
    refuse(value, 'is not a file below the output folder; write it like result.txt, without a leading / or ..');
  }
  return normal;
}

export function hostPath(folder: string): (value: string) => string {
  return (value) => {
    const path = text(value).replace(/^\{here\}(?=\/|$)/, '.');
    if (/^(~[^/]|\$[A-Z{(])/.test(path)) refuse(value, 'is not expanded; write the full path, or start with ~/');
    return resolve(folder, path.startsWith('~') ? join(homedir(), path.slice(1)) : path);
  };
}

export function existingPath(folder: string): (value: string) => string {
  return (value) => {
    const path = hostPath(folder)(value);
    return existsSync(path) ? path : refuse(value, `does not exist; looked for ${path.slice(0, 4096)}`);
  };
}

export function variableName(value: string): string {
  const name = text(value);
  // What follows the sign may be a secret, so it is not repeated.
  if (name.includes('=')) refuse(`${name.split('=')[0]}=...`, "has a value; give only the variable's name");
  return /^[\w.-]+$/.test(name) ? name : refuse(value, 'is not the name of a variable');
}

export function endpoint(value: string): string {
  const address = text(value).toLowerCase();
  const port = Number(/^(?:\[[\da-f:.]+\]|[\p{L}\d*_.-]+):(\d{1,5})$/u.exec(address)?.[1]);
  if (port >= 1 && port <= 65_535) return address;
  return refuse(
    value.replace(/[^/]*@/, ''),
    'is not host:port; write it like api.example.com:443 or [2001:db8::1]:443',
  );
}

export const rate = (value: string | number): number =>
  size(typeof value === 'string' ? value.replace(/\s*\/\s*s$/i, '') : value);

export function oneOf<Name extends string>(kind: string, names: readonly Name[]): (value: string) => Name {
  return (value) => {
    const found = names.find((name) => name.toLowerCase() === text(value).toLowerCase());
    const meant = closest(value, names);
    return (
      found ?? refuse(value, `is not a ${kind}; ${meant ? `did you mean ${meant}?` : `they are ${names.join(', ')}`}`)
    );
  };
}

export const capability = (value: string): string =>
  oneOf('capability', CAPABILITIES)(text(value).toUpperCase().replace(/^CAP_/, ''));

/** `~/` is the home folder, a relative path is in the workspace, and a final slash marks a folder. Those two may be patterns. */
export function protectedPath(value: string): string {
  const path = posix.normalize(text(value));
  if (/^(\.\.?|~)\/?$|^\.\.\/|^~[^/]/.test(path) || text(value).split('/').includes('..')) {
    refuse(value, 'is not a path below the home folder (~/.ssh), the workspace (.git/hooks) or the root (/etc/shadow)');
  }
  return /^\/.*[*?]/.test(path)
    ? refuse(value, 'is a pattern, and has no stand-in; give one path that it matches')
    : path;
}

export function brokerUrl(value: string): string {
  const url = text(value);
  const fits =
    /^http:\/\/[!-~]+$/.test(url) && url.includes('{tenant}') && url.includes('{object}') && URL.canParse(url);
  return fits ? url : refuse(value, `is not an http URL with {tenant} and {object}, like ${DEFAULT_BROKER}`);
}

export function programName(value: string): string {
  return value.includes('/')
    ? refuse(value, 'is a path; give the name that the launcher looks up, like bwrap')
    : text(value);
}

export function setting(value: string): string {
  return /^\w+=/.test(value) ? value : refuse(value, 'is not NAME=VALUE');
}

/** An IP address, in the spelling that a socket reports. */
export function address(value: string): string {
  const bare = value.trim().replace(/^\[|\]$/g, '');
  if (!isIP(bare)) return refuse(value, 'is not an IP address');
  return isIP(bare) === 6 ? new URL(`http://[${bare}]`).hostname.slice(1, -1) : bare;
}

export function ports(value: string | number): string {
  const found = parsePorts(text(value).replaceAll(' ', ''));
  return found
    ? portsText(found)
    : refuse(String(value), "is not a port of the workload's; write it like 8080, 53/udp or 8000-8010");
}

/** A name, which may hold `*`, an address or a network. */
export function peer(value: string | number): string {
  const [, member = '', prefix] = /^(.*?)(?:\/(\d{1,3}))?$/.exec(text(value).replace(/[[\]]/g, '')) ?? [];
  if (isIP(member) && Number(prefix ?? 0) <= (isIP(member) === 4 ? 32 : 128))
    return address(member) + (prefix ? `/${prefix}` : '');
  if (/^[\w*.-]+(\/[\w*.-]+)?$/.test(text(value)) && !/^[\d.]+\//.test(text(value))) return text(value).toLowerCase();
  return refuse(String(value), 'is not a name, an address or a network; write it like db, 10.0.5.7 or 10.0.5.0/24');
}
