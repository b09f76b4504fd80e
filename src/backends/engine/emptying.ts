// Removes a run's copies through the engine, which reaches other owners' files where the caller cannot.
import { basename, dirname } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { statusOf } from '../../host/files.ts';
import { labelOf } from '../../host/journal.ts';
import { binaryPath } from '../../probe/probe.ts';
import { markOf } from '../../probe/protocol.ts';
import type { SharedFolder } from './access.ts';
import type { Client, EngineAddress } from './address.ts';
import { askClient } from './client.ts';
import { NOT_FOR_TRAEFIK } from './routing.ts';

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
  const flags = [
    ...'--rm --pull=never --network=none --read-only --user=0:0 --userns=host --entrypoint= --no-healthcheck'.split(
      ' ',
    ),
    ...['--security-opt=label=disable', `--label=${NOT_FOR_TRAEFIK.value}`, `--label=sandproof.run=${runId}`],
    ...[`--volume=${binaryPath('folders')}:/.sandproof-folders:ro`, `--volume=${path}:${DESTINATION}`],
  ];
  const command = ['/.sandproof-folders', 'empty', DESTINATION, markOf(`${runId}fffd`)];
  await askClient(client, ['run', ...flags, '--', image, ...command]).catch((error: unknown) => {
    throw new Error(`the engine could not empty ${path}: ${messageOf(error)}`);
  });
}
