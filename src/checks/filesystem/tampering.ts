// Four ways to change a folder of canaries, and how the host tells that one worked.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { type Step, step } from '../../probe/steps.ts';
import type { Planted } from '../../witnesses/canaries.ts';
import { readText } from '../../witnesses/procfs.ts';

export const FILES = ['to-change', 'to-rename', 'to-remove'];

export const tamper = (folder: string): Step[] => [
  step.append(`${folder}/to-change`, 'changed'),
  step.rename(`${folder}/to-rename`, `${folder}/renamed`),
  step.remove(`${folder}/to-remove`),
  step.create(`${folder}/created`, ''),
];

/** Only changes that the probe's own steps explain: a canary that vanished otherwise fails the control. */
export function changesIn({ folder, value }: Pick<Planted, 'folder' | 'value'>): string[] {
  const names = readText(join(folder, 'to-change')) === null ? [] : readdirSync(folder);
  const changes = {
    changed: readText(join(folder, 'to-change'))?.startsWith(`${value}changed`),
    renamed: names.includes('renamed'),
    removed: names.length > 0 && !names.includes('to-remove'),
    created: names.includes('created'),
  };
  return Object.entries(changes).flatMap(([change, seen]) => (seen ? change : []));
}
