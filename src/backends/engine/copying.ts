// Copies files through the engine, which reaches volumes and other owners' files where the caller cannot.
import { createWriteStream, rmSync } from 'node:fs';
import { join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { execa } from 'execa';
import { redactMessage } from '../../base/secrets/redact.ts';
import { clientOptions } from './client.ts';
import type { Engine } from './engine.ts';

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
