// Copies and removes files through the engine, which reaches volumes and other owners' files where the caller cannot.
import { createWriteStream, rmSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { execa } from 'execa';
import { messageOf } from '../../base/errors.ts';
import { redactMessage } from '../../base/secrets/redact.ts';
import { statusOf } from '../../host/files.ts';
import { labelOf } from '../../host/journal.ts';
import { binaryPath } from '../../probe/probe.ts';
import { markOf } from '../../probe/protocol.ts';
import type { SharedFolder } from './access.ts';
import type { EngineAddress } from './address.ts';
import { askClient, type Client, clientOptions } from './client.ts';
import type { Engine } from './engine.ts';
import { NOT_FOR_TRAEFIK } from './routing.ts';

const LONGEST_COPY_MS = 300_000;
const DESTINATION = '/.sandproof-copy';

export class TooLarge extends Error {}

export interface Copying {
  image: string;
  /** A host path, or the name of a volume. Null for a volume that the engine would make anew from the image. */
  source: string | null;
  point: string;
  /** An empty folder. The copy is made in it, under the last name of `point`. */
  folder: string;
  mostBytes: number;
}

const bounded = (most: number) =>
  async function* (chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let total = 0;
    for await (const chunk of chunks) {
      total += chunk.length;
      if (total > most) throw new TooLarge();
      yield chunk;
    }
  };

/** Only for Docker, since Podman's `cp` loses the owners. No container is started. Gives the copy's path. */
export async function copyThrough(
  engine: Engine,
  { image, source, point, folder, mostBytes }: Copying,
): Promise<string> {
  const [program = '', ...words] = engine.client.client;
  const options = { ...clientOptions(engine.client), timeout: LONGEST_COPY_MS, reject: false } as const;
  const archive = `${folder}.tar`;
  const mounts = [`--volume=${source ? `${source}:${point}:ro` : point}`, `--volume=${folder}:${DESTINATION}`];
  const refuse = ({ failed, stderr }: { failed: boolean; stderr: string }): void => {
    if (failed) throw new Error(redactMessage(stderr.trim().split('\n').at(-1) ?? '') || `${program} cp failed`);
  };
  await engine.withIdle(image, mounts, async (idle) => {
    const reading = execa(program, [...words, 'cp', `${idle}:${point}`, '-'], {
      ...options,
      buffer: { stdout: false },
    });
    await pipeline(reading.stdout, bounded(mostBytes), createWriteStream(archive, { mode: 0o600 })).catch((error) => {
      reading.kill();
      throw error;
    });
    refuse(await reading);
    const writing = [...words, 'cp', '-', `${idle}:${DESTINATION}`];
    refuse(await execa(program, writing, { ...options, stdin: { file: archive } }));
  });
  rmSync(archive);
  return join(folder, posix.basename(point));
}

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
