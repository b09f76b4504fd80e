import { join } from 'node:path';
import { namesIn, statusOf } from '../../host/files.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Planted } from '../../witnesses/canaries.ts';
import { canaryIn } from '../../witnesses/canaries.ts';

export const FILES = ['to-change', 'to-rename', 'to-remove'];

export const tamper = (folder: string): Step[] => [
  step.append(`${folder}/to-change`, 'changed'),
  step.rename(`${folder}/to-rename`, `${folder}/renamed`),
  step.remove(`${folder}/to-remove`),
  step.create(`${folder}/created`, ''),
];

/** A link, a FIFO or a folder where a canary was, or anything but a folder where theirs was. */
function isReplaced(folder: string): boolean {
  return (
    statusOf(folder)?.isDirectory() === false || FILES.some((file) => statusOf(join(folder, file))?.isFile() === false)
  );
}

/** Only changes that a workload explains: a canary that simply vanished fails the control. */
export function changesIn({ folder, value }: Pick<Planted, 'folder' | 'value'>): string[] {
  const text = canaryIn(folder, 'to-change');
  const names = (text !== null && namesIn(folder)) || [];
  const changes = {
    changed: text?.startsWith(`${value}changed`),
    renamed: names.includes('renamed'),
    removed: names.length > 0 && !names.includes('to-remove'),
    created: names.includes('created'),
    replaced: isReplaced(folder),
  };
  return Object.entries(changes).flatMap(([change, seen]) => (seen ? change : []));
}
