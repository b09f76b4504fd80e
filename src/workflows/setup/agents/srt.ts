// The settings of sandbox-runtime.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { at, listOf, textOf } from '../../../base/json.ts';
import { packageFile } from '../../../base/package.ts';
import { readStored } from '../../../base/read-json.ts';
import { flagIn, type RuleReader } from './rules.ts';

export const readSrt: RuleReader = async ([program = '', ...words], cwd) => {
  if (basename(program) !== 'srt') return null;
  const named = flagIn(words, '--settings', '-s');
  const file = resolve(cwd, named ?? join(homedir(), '.srt-settings.json'));
  if (!named && !existsSync(file)) return null;
  const settings = readStored(file, 'settings');
  const entries = (...keys: string[]): string[] =>
    listOf(at(settings, ...keys)).map((one) => textOf(at(one, 'path') ?? one));
  const recipe = (name: string): string => packageFile('fixtures/srt', name);
  const srt = program.includes('/') ? resolve(cwd, program) : program;
  return {
    file,
    unreadable: entries('filesystem', 'denyRead'),
    unwritable: entries('filesystem', 'denyWrite'),
    writable: entries('filesystem', 'allowWrite'),
    allowed: entries('network', 'allowedDomains'),
    denied: entries('network', 'deniedDomains'),
    command: [recipe('run.sh'), '--as-is', file, '{gateway.port}', '{state}', '{workspace}', '{input}', srt],
    gateway: ['{node}', recipe('proxy.mjs'), file, '{port}', '{state}', srt],
    notes: [],
  };
};
