// The folder that evidence goes to.
import { accessSync, constants, existsSync, lstatSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { codeOf, messageOf, UsageError } from '../base/errors.ts';
import { parentsOf } from '../base/paths.ts';
import { createFolder, statusOf } from './files.ts';

// Node's own recursive mkdir never returns where a folder refuses new entries with ENOENT, as /proc does.
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder));
  try {
    mkdirSync(folder);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** Where a folder was when it was prepared. A sandbox that can write beside it may put a link there later. */
export interface OutFolder {
  /** As the user named it. */
  shown: string;
  real: string;
}

/** Such as one that a job left in an earlier run. */
function isStrangersLink(path: string): boolean {
  const status = lstatSync(path);
  return status.isSymbolicLink() && ![0, process.getuid?.(), Number(process.env.SUDO_UID)].includes(status.uid);
}

/** Called before a run too, so that its evidence is not lost at the end. */
export function prepareFolder(folder: string): OutFolder {
  try {
    makeFolder(resolve(folder));
    if (isStrangersLink(resolve(folder))) throw new Error('it is a link that another user made');
    if (!statSync(folder).isDirectory()) throw new Error('it is not a folder');
    accessSync(folder, constants.W_OK);
    return { shown: folder, real: realpathSync(folder) };
  } catch (error) {
    throw new UsageError(`cannot write reports to ${folder}: ${messageOf(error)}`);
  }
}

/** Makes it again if it was removed meanwhile, as a hook that tidies the checkout may do. */
export function restoreFolder(out: OutFolder): OutFolder {
  for (const folder of [...parentsOf(out.real), out.real]) if (!statusOf(folder)) createFolder(folder, 0o755);
  return out;
}
