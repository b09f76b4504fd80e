// Runs our helper for folders through the engine, which reaches other owners' files where the caller cannot.

import { binaryPath } from '../../probe/probe.ts';
import { markOf } from '../../probe/protocol.ts';
import type { Client } from './address.ts';
import { type MountOptions, mountFlag } from './api/mount-options.ts';
import { askClient } from './client.ts';
import { flagWords } from './command-line.ts';
import { NOT_FOR_TRAEFIK } from './routing.ts';

const PROGRAM = '/.sandproof-folders';

const FLAGS = `--rm --pull=never --network=none --read-only --user=0:0 --userns=host --entrypoint= --no-healthcheck
  --security-opt=label=disable --label=${NOT_FOR_TRAEFIK.value}`.split(/\s+/);

/** Nothing of the image is run. */
export async function runHelper(
  client: Client,
  runId: string,
  image: string,
  mounts: MountOptions[],
  words: string[],
): Promise<void> {
  const own = { type: 'bind', source: binaryPath('folders'), target: PROGRAM, readOnly: true, options: [] };
  const flags = [...FLAGS, `--label=sandproof.run=${runId}`, ...flagWords([own, ...mounts].map(mountFlag))];
  await askClient(client, ['run', ...flags, '--', image, PROGRAM, ...words, markOf(`${runId}fffd`)]);
}
