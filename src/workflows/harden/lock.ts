// One harden at a time writes to a folder. Each leaves a mark there that names its run, and then looks for others.
import { randomInt } from 'node:crypto';
import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { sleep } from '../../base/time.ts';
import { createFile, namesIn, readStart, removeFile } from '../../host/files.ts';
import type { OutFolder } from '../../host/folder.ts';
import type { Journal } from '../../host/journal.ts';
import { isLive } from '../../host/pulse.ts';

const MARK = /^\.sandproof-[0-9a-f]{8}-writing$/;
/** Two that start together see each other. Both step back, for different times. */
const TRIES = 4;

async function hasOtherWriter({ real }: OutFolder, own: string): Promise<boolean> {
  const others = (namesIn(real) ?? []).filter((name) => MARK.test(name) && name !== own);
  const runs = others.flatMap((name) => readStart(join(real, name))?.toString() ?? []);
  // A mark that is still empty is being written.
  return (await Promise.all(runs.map((folder) => folder === '' || isLive(folder)))).includes(true);
}

/** The mark goes with the run's journal. Throws a UsageError if another harden is at work there. */
export async function claim(folder: OutFolder, journal: Journal): Promise<void> {
  const name = `.${journal.label}-writing`;
  const path = join(folder.real, name);
  journal.record({ kind: 'path', path });
  for (let tries = 0; tries < TRIES; tries++) {
    createFile(path, journal.folder, 0o644);
    if (!(await hasOtherWriter(folder, name))) return;
    removeFile(path);
    await sleep(randomInt(20, 200));
  }
  throw new UsageError(
    `another harden is writing to ${folder.shown}; wait for it, or choose another folder with --out`,
  );
}
