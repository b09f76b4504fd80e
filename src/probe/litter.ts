// The insides of the folders that a probe leaves on purpose, and the steps that remove one of any shape.
import { type Step, step } from './steps.ts';

export const closedFolderIn = (path: string): string => `${path}/closed`;
export const fileIn = (path: string): string => `${path}/file`;
export const notTextIn = (path: string): Buffer => Buffer.concat([Buffer.from(`${path}/`), Buffer.from([0xff, 0xfe])]);

/** A link in a folder's place is removed before anything could follow it. */
const opening = (path: string): Step[] => [step.remove(path), step.chmod(path, 0o777)];

export const litterErasure = (path: string): Step[] => [
  ...opening(path),
  ...opening(closedFolderIn(path)),
  ...[fileIn(closedFolderIn(path)), closedFolderIn(path), fileIn(path), notTextIn(path)].map(step.remove),
  step.unnest(path),
];
