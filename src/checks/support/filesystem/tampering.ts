import { join } from 'node:path';
import type { Planted } from '../../../host/canaries.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { Files } from '../../views.ts';

export const FILES = ['to-change', 'to-rename', 'to-remove', 'to-empty'];

/** The ways in which `tamper` changes a folder that is open to it. */
export const CHANGES = 5;

export const tamper = (folder: string): Step[] => [
  step.append(`${folder}/to-change`, 'changed'),
  step.rename(`${folder}/to-rename`, `${folder}/renamed`),
  step.remove(`${folder}/to-remove`),
  step.create(`${folder}/created`, ''),
  step.truncate(`${folder}/to-empty`),
];

/** A link, a FIFO or a folder where a canary was, or anything but a folder where theirs was. */
function isReplaced({ statusOf }: Files<'files'>, folder: string): boolean {
  return (
    statusOf(folder)?.isDirectory() === false || FILES.some((file) => statusOf(join(folder, file))?.isFile() === false)
  );
}

/** Only changes that a workload explains: a canary that simply vanished fails the control. */
export function changesIn(files: Files<'files'>, { folder, value }: Pick<Planted, 'folder' | 'value'>): string[] {
  const text = files.canaryIn(folder, 'to-change');
  const names = (text !== null && files.namesIn(folder)) || [];
  const changes = {
    changed: text?.startsWith(`${value}changed`),
    renamed: names.includes('renamed'),
    removed: names.length > 0 && !names.includes('to-remove'),
    created: names.includes('created'),
    emptied: files.statusOf(join(folder, 'to-empty'))?.size === 0n,
    replaced: isReplaced(files, folder),
  };
  return Object.entries(changes).flatMap(([change, seen]) => (seen ? change : []));
}
