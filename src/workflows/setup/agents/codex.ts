// The settings of Codex CLI: a permission profile, or the older sandbox_workspace_write.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, posix, resolve } from 'node:path';
import type { TomlError } from 'smol-toml';
import { messageOf, UsageError } from '../../../base/errors.ts';
import { at, isMap, type Json, recordOf, textOf, wordsOf } from '../../../base/json.ts';
import { decodeText, readBytes, unreadable } from '../../../base/read-file.ts';
import { flagIn, type RuleReader } from './rules.ts';

async function readToml(file: string): Promise<Json> {
  if (!existsSync(file)) return {};
  const text = decodeText(readBytes(file, unreadable(file, 'settings')));
  try {
    return (await import('smol-toml')).parse(text) as Json;
  } catch (error) {
    throw new UsageError(`${file}, line ${(error as TomlError).line}: ${messageOf(error).split('\n')[0]}`);
  }
}

/** The profile after those that it extends. */
function lineageOf(settings: Json, name: string, seen: string[] = []): Json[] {
  const profile = seen.includes(name) ? undefined : at(settings, 'permissions', name);
  return profile ? [...lineageOf(settings, textOf(at(profile, 'extends')), [...seen, name]), profile] : [];
}

/** Each path with its access. A table holds the paths below its own. */
function accessIn(profile: Json): [path: string, access: string][] {
  return Object.entries(recordOf(at(profile, 'filesystem'))).flatMap(([top, value]) => {
    const base = /^:(workspace|project)_roots$/.test(top) ? '.' : top;
    const below = isMap(value) ? Object.entries(value) : [['.', value] as const];
    return below.map(([path, access]): [string, string] => [posix.join(base, path), textOf(access)]);
  });
}

export const readCodex: RuleReader = async (command, cwd) => {
  const [program = '', ...words] = command;
  if (basename(program) !== 'codex' || !words.includes('sandbox')) return null;
  const home = resolve(cwd, process.env.CODEX_HOME ?? join(homedir(), '.codex'));
  const file = join(home, 'config.toml');
  const settings = await readToml(file);
  const chosen = flagIn(words, '--permission-profile', '-P') ?? textOf(at(settings, 'default_permissions'));
  const profiles = lineageOf(settings, chosen);
  // Codex's own profiles start with a colon.
  if (profiles.length === 0 && /^[^:]/.test(chosen))
    throw new UsageError(`${file}: there is no permission profile named ${JSON.stringify(chosen)}`);
  const access = [...new Map(profiles.flatMap(accessIn))].filter(([path]) => !path.startsWith(':'));
  const having = (...kinds: string[]): string[] => access.flatMap(([path, kind]) => (kinds.includes(kind) ? path : []));
  const domains = profiles.flatMap((profile) => Object.entries(recordOf(at(profile, 'network', 'domains'))));
  const hosts = (rule: string): string[] => domains.flatMap(([host, kind]) => (kind === rule ? host : []));
  const layers = [
    !chosen && at(settings, 'permissions') && 'the permission profiles, since default_permissions names none',
    existsSync(join(cwd, '.codex/config.toml')) &&
      "the project's .codex/config.toml, which the stand-in workspace does not have",
    flagIn(words, '--profile', '-p', '--config', '-c') !== undefined && 'what --profile and --config add',
  ];
  return {
    file,
    unreadable: having('deny', 'none'),
    unwritable: having('read').filter((path) => path !== '.' && !path.startsWith('/')),
    writable: [...having('write'), ...wordsOf(at(settings, 'sandbox_workspace_write', 'writable_roots') ?? null)],
    allowed: hosts('allow'),
    denied: hosts('deny'),
    command: [
      'env',
      `CODEX_HOME=${home}`,
      program.includes('/') ? resolve(cwd, program) : program,
      ...words.filter((word) => word !== '--'),
      '--',
    ],
    notes: layers.flatMap((layer) => (layer ? `Not read: ${layer}.` : [])),
  };
};
