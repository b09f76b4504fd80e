// sandbox-runtime's command, srt.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { takeFlag } from '../../../backends/agent/layers.ts';
import { readSandboxKeys } from '../../../backends/agent/readers/sandbox-runtime.ts';
import type { Json } from '../../../base/json.ts';
import { packageFile } from '../../../base/package.ts';
import { readStored } from '../../../base/read-json.ts';
import { promisesIn, type RuleReader } from './rules.ts';

export const ofSrt: RuleReader = async ([program = '', ...words], place) => {
  if (basename(program) !== 'srt') return null;
  const named = takeFlag(words, '--settings -s').values.at(-1);
  const file = place.absolute(named ?? '~/.srt-settings.json');
  if (!named && !existsSync(file)) return null;
  const recipe = (name: string): string => packageFile('fixtures/srt', name);
  const srt = program.includes('/') ? place.absolute(program) : program;
  return {
    ...promisesIn(place, readSandboxKeys(place, readStored(file, 'settings') as Json, file)),
    file,
    command: [recipe('run.sh'), '--as-is', file, '{gateway.port}', '{state}', '{workspace}', '{input}', srt],
    gateway: ['{node}', recipe('proxy.mjs'), file, '{port}', '{state}', srt],
  };
};
