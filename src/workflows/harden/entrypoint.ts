// The checks start the real line many times, and with it an entrypoint that passes its arguments on. So each line is
// first started on copies, and one whose entrypoint destroys something there never meets the user's files.
import { commandWords, parseEngineCommand } from '../../backends/engine/command-line.ts';
import { bytesOf } from '../../base/name-bytes.ts';
import { listTree, type Tree } from '../../host/tree.ts';
import type { Swap } from '../../remedies/types.ts';
import { MOST_COPIED } from './copies.ts';

/** Null for a line that calls no container engine, or gives its container nothing of the user's. */
export function withoutEntrypoint(command: string[]): string[] | null {
  const line = parseEngineCommand(command, true);
  const mounts = line?.compose || line?.flags.some(({ name }) => /^(volume|mount|volumes-from|rootfs)$/.test(name));
  if (!line || !mounts) return null;
  const flags = line.flags.filter(({ name }) => name !== 'entrypoint');
  return commandWords({ ...line, flags: [...flags, { name: 'entrypoint', value: '' }] });
}

function lossIn(point: string, before: Tree, after: Tree): string[] {
  return [...before.entries].flatMap(([path, old]) => {
    const [now, name] = [after.entries.get(path), point + bytesOf(path).toString()];
    if (!now) return after.isWhole ? `removes ${name}` : [];
    return !old.isDirectory() && (now.mtimeNs !== old.mtimeNs || now.ino !== old.ino) ? `changes ${name}` : [];
  });
}

/** The first thing that `start` removes from the copies, or rewrites there. New files, owners and modes lose nothing. */
export async function lossDuring(swaps: Swap[], start: () => Promise<unknown>): Promise<string | null> {
  const writable = swaps.filter(({ readOnly }) => !readOnly);
  const list = (): Tree[] =>
    writable.map(({ path }) => listTree(path, { ...MOST_COPIED, bytes: Number.POSITIVE_INFINITY }));
  const before = list();
  await start();
  const after = list();
  return writable.flatMap(({ point }, at) => lossIn(point, before[at] as Tree, after[at] as Tree))[0] ?? null;
}
