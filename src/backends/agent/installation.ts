// What of the host an agent needs in order to run, and so what the stage shows: software, and no data.
import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { packageFile } from '../../base/package.ts';
import { isWithin } from '../../base/paths.ts';
import { orNull, readStart } from '../../host/files.ts';
import type { Place } from './place.ts';

const SYSTEM =
  `/usr /bin /sbin /lib /lib32 /lib64 /libx32 /sys /nix/store /gnu/store /etc/alternatives /etc/ld.so.cache /etc/os-release
  /etc/ssl/certs /etc/ssl/openssl.cnf /etc/pki/ca-trust /etc/pki/tls/certs`.split(/\s+/);

/** What agents and their sandboxes start. */
const HELPERS = 'node bwrap socat rg git bash sh env'.split(' ');

function isProgram(path: string): boolean {
  return orNull(() => accessSync(path, constants.X_OK)) !== null && statSync(path).isFile();
}

const foldersOf = (path: string): string[] =>
  path.split(delimiter).filter((folder) => isAbsolute(folder) && existsSync(folder));

export const findProgram = (name: string, path: string): string | undefined =>
  foldersOf(path)
    .map((folder) => join(folder, name))
    .find(isProgram);

/** The program's package, its prefix's libraries, or else itself. A script brings the programs that it names. */
function installationOf(program: string, depth = 2): string[] {
  const real = realpathSync(program);
  const modules = /^.*?\/node_modules(?=\/)/.exec(real)?.[0];
  const prefix = basename(dirname(real)) === 'bin' ? ['lib', 'libexec'].map((name) => join(real, '../..', name)) : [];
  const start = readStart(real)?.toString() ?? '';
  const named = depth > 0 && start.startsWith('#!') ? (start.match(/(?<![\w$}.])\/[^\s"'`;:$)]+/g) ?? []) : [];
  const isCode = (path: string): boolean => isProgram(path) || (/\.[cm]?js$/.test(path) && existsSync(path));
  return [
    modules ?? real,
    ...prefix,
    ...named.filter(isCode).flatMap((path) => [path, ...installationOf(path, depth - 1)]),
  ];
}

/** Each real path with its path on the stage. `more` are programs of the user's hooks. */
export function keptFor({ home, project }: Place, program: string, path: string, more: string[]): [string, string][] {
  const programs = [program, process.execPath, ...HELPERS.flatMap((name) => findProgram(name, path) ?? [])];
  const own = ['dist', 'probes/bin', 'probes/agent', 'package.json', 'suites'].map((name) => packageFile(name));
  const wanted = [...SYSTEM, ...own, ...foldersOf(path), ...programs.flatMap((one) => installationOf(one)), ...more];
  const paths = [...new Set(wanted.map((one) => join(one, '.')))].filter(
    (one) => existsSync(one) && !isWithin(home, one) && (!isWithin(project, one) || SYSTEM.includes(one)),
  );
  // A stand-in covers what lies in the home or the project, so such a path needs a mount of its own.
  const covers = (outer: string, inner: string): boolean =>
    outer !== inner && isWithin(inner, outer) && !(isWithin(project, outer) && isWithin(inner, project));
  const outermost = paths.filter((one) => !paths.some((other) => covers(other, one)));
  return outermost.map((one) => [realpathSync(one), one]);
}
