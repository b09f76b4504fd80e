// Removes a run's copies through the engine, which reaches other owners' files where the caller cannot.
import { basename, dirname } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { statusOf } from '../../host/files.ts';
import { labelOf } from '../../host/journal.ts';
import type { SharedFolder } from './access.ts';
import type { Client, EngineAddress } from './address.ts';
import { runHelper } from './helper.ts';

const DESTINATION = '/.sandproof-emptied';

/** `clean` reads the folder from a journal that a sandbox may have written to, so only the run's own is taken. */
export async function emptyThrough(
  address: EngineAddress,
  runId: string,
  { path, image }: SharedFolder,
): Promise<void> {
  const isOurs = basename(dirname(path)) === labelOf(runId) && /^copies-[0-9a-f]{12}$/.test(basename(path));
  if (!isOurs || /[:,]/.test(path) || !statusOf(path)?.isDirectory()) return;
  const client: Client =
    'socket' in address ? { client: ['docker'], environment: { DOCKER_HOST: `unix://${address.socket}` } } : address;
  const mount = { type: 'bind', source: path, target: DESTINATION, readOnly: false, options: [] };
  await runHelper(client, runId, image, [mount], ['empty', DESTINATION]).catch((error: unknown) => {
    throw new Error(`the engine could not empty ${path}: ${messageOf(error)}`);
  });
}
