// Whether the run that owns a folder is still going.
import { once } from 'node:events';
import { lstatSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { codeOf } from '../base/errors.ts';
import { statusOf } from './files.ts';
import { JOURNAL_FILE, PULSE_FILE } from './journal.ts';

/** A run needs a moment between making its folder and listening in it. */
const STARTING_MS = 2000;

export const isNew = (path: string): boolean =>
  Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) < STARTING_MS;

export async function isLive(folder: string): Promise<boolean> {
  const pulse = join(folder, PULSE_FILE);
  if (!statusOf(pulse)?.isSocket()) return isNew(folder) && !statusOf(join(folder, JOURNAL_FILE));
  const socket = connect(pulse);
  const refusal = await once(socket, 'connect').then(() => undefined, codeOf);
  socket.destroy();
  return refusal !== 'ENOENT' && refusal !== 'ECONNREFUSED';
}
