// A container's log, which holds both of its streams.
import type { Writable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { finished } from 'node:stream/promises';
import { sleep } from '../../base/time.ts';
import type { Launched } from '../../host/spawn.ts';
import { complaintIn } from './kubectl.ts';

const ATTEMPTS = 3;

/** Gives each chunk to `take`, and then why the reading failed, or null. */
export async function readLog(
  { stdout, stderr, exited }: Launched,
  take: (chunk: Buffer) => void,
): Promise<string | null> {
  const read = stdout && finished(stdout.on('data', take)).catch(() => 'the exit says why');
  const [{ code, problem }, complaint] = await Promise.all([exited, stderr ? text(stderr).catch(() => '') : '', read]);
  return code === 0 ? null : (problem ?? (complaintIn(complaint) || 'kubectl was ended'));
}

/** The kubelet may know of the start a moment later than the API does. Gives why there is no log, or null. */
export async function followLog(open: () => Launched | null, output: Writable): Promise<string | null> {
  let [problem, heard]: [string | null, boolean] = [null, false];
  for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
    const reader = open();
    if (!reader) return null;
    problem = await readLog(reader, (chunk) => {
      heard = true;
      output.write(chunk);
    });
    if (heard || problem === null) return null;
    await sleep(200);
  }
  return problem;
}

/** kubectl reads only the newest of a log's files. So a count stands only if it began with the probe's first line. */
export async function countLog(reader: Launched, tag: string): Promise<number | null> {
  let [total, beginning] = [0, ''];
  const problem = await readLog(reader, (chunk) => {
    if (total < 65_536) beginning += chunk.toString('latin1');
    total += chunk.length;
  });
  return problem === null && beginning.includes(`@sp:${tag}:0:`) ? total : null;
}
