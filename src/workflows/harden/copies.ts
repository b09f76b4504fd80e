// Fresh copies of the user's data for one trial, with their owners and modes, below a folder that only we can enter.

import { chownSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { copyThrough, TooLarge } from '../../backends/engine/copying.ts';
import { emptyThrough } from '../../backends/engine/emptying.ts';
import type { Engine } from '../../backends/engine/engine.ts';
import { messageOf } from '../../base/errors.ts';
import { rebase } from '../../base/paths.ts';
import { formatAmount, MIB } from '../../contract/units.ts';
import { statusOf } from '../../host/files.ts';
import { type Journal, startOf } from '../../host/journal.ts';
import { removeTree } from '../../host/remove-tree.ts';
import { Room } from '../../host/room.ts';
import { type Bounds, listTree, type Tree } from '../../host/tree.ts';
import type { Swap } from '../../remedies/types.ts';
import { type Data, liesIn, uncopied } from './data.ts';

/** Of all the copies of one trial together. */
export const MOST_COPIED: Bounds = { entries: 100_000, bytes: 1024 * MIB };

const TOO_LARGE = `with the other copies it is larger than ${formatAmount(MOST_COPIED.bytes, 'bytes')} or ${formatAmount(MOST_COPIED.entries, 'count')} files`;
const NO_ROOM = 'the temporary folder (TMPDIR) has no room for a copy';

/** The engine, and an image that it has. */
export interface Copier {
  engine: Engine;
  image: string;
}

export class Copies {
  readonly folder: string;
  readonly #journal: Journal;
  readonly #copier: Copier | null;
  readonly #left = { ...MOST_COPIED };
  #count = 0;

  constructor(journal: Journal, copier: Copier | null) {
    this.#journal = journal;
    this.#copier = copier;
    this.folder = journal.newFolder('copies', 0o700);
    // An ordinary user cannot remove what a container's user leaves there.
    if (copier && process.getuid?.() !== 0) copier.engine.record(undefined, { path: this.folder, image: copier.image });
  }

  /** The words in front of a `cp` that keeps the owners, which takes root unless they are all ours. Null if none do. */
  #asOwnerOf({ entries }: Tree): string[] | null {
    const [uid, groups] = [process.getuid?.(), process.getgroups?.() ?? []];
    if (uid === 0 || [...entries.values()].every((one) => Number(one.uid) === uid && groups.includes(Number(one.gid))))
      return [];
    const engine = this.#copier?.engine;
    return engine?.program === 'podman' ? [...engine.client.client, 'unshare'] : null;
  }

  async #copy({ point, path, volume }: Data): Promise<string> {
    const folder = join(this.folder, String(this.#count++));
    mkdirSync(folder, 0o755);
    const tree = path === null ? null : listTree(path, this.#left);
    const room = new Room().spare(folder);
    if (tree?.isTooLarge) throw new TooLarge();
    if (tree && (tree.bytes > room.disk || tree.entries.size > room.inodes)) throw new Error(NO_ROOM);
    const prefix = tree?.isWhole ? this.#asOwnerOf(tree) : null;
    if (prefix) {
      const copy = join(folder, 'copy');
      const [program = '', ...words] = [...prefix, 'cp', '-a', '--', path ?? '', copy];
      const { failed, stderr } = await execa(program, words, { reject: false });
      if (failed) throw new Error(`it cannot be copied (${stderr.split('\n')[0]})`);
      return copy;
    }
    if (this.#copier?.engine.program !== 'docker') throw new Error('this user cannot copy it with its owners');
    const { engine, image } = this.#copier;
    const isThere = !volume || (await engine.containers.names('volume')).includes(volume);
    // The archive and the copy are there at the same time.
    const mostBytes = Math.min(this.#left.bytes, room.disk / 2);
    return copyThrough(engine, { image, source: isThere ? (volume ?? path) : null, point, folder, mostBytes }).catch(
      (error: unknown) => {
        if (!(error instanceof TooLarge)) throw new Error(`the engine cannot copy it (${messageOf(error)})`);
        throw mostBytes < this.#left.bytes ? new Error(NO_ROOM) : error;
      },
    );
  }

  async #counted(data: Data): Promise<string> {
    try {
      const copy = await this.#copy(data);
      const { entries, bytes, isTooLarge } = listTree(copy, this.#left);
      if (isTooLarge) throw new TooLarge();
      this.#left.entries -= entries.size;
      this.#left.bytes -= bytes;
      return copy;
    } catch (error) {
      throw uncopied(data, error instanceof TooLarge ? TOO_LARGE : messageOf(error));
    }
  }

  /** Mounts that show the same files share a copy. Throws a UsageError that names what cannot be copied. */
  async make(data: Data[]): Promise<Swap[]> {
    const made = new Map<Data, string>();
    const swaps: Swap[] = [];
    for (const one of data.toSorted((a, b) => (a.path?.length ?? 0) - (b.path?.length ?? 0))) {
      const outer = [...made.keys()].find((other) => liesIn(one, other)) ?? one;
      if (outer === one) made.set(one, await this.#counted(one));
      const path = rebase(one.path ?? '', outer.path ?? '', made.get(outer) ?? '');
      swaps.push({ point: one.point, path, readOnly: one.readOnly, isFolder: statusOf(path)?.isDirectory() ?? true });
    }
    return swaps;
  }

  /** For a launcher that root starts as another user, who must be able to reach them. */
  handTo(uid: number): void {
    if (process.getuid?.() === 0) chownSync(this.folder, uid, 0);
  }

  /** What stays is left to the end of the run, which reports it. */
  async remove(): Promise<void> {
    const removing = async (): Promise<void> => removeTree(this.folder, startOf(this.#journal.entries));
    const copier = this.#copier;
    await removing()
      .catch(async () => {
        if (copier)
          await emptyThrough(copier.engine.containers.address, this.#journal.runId, {
            path: this.folder,
            image: copier.image,
          });
        await removing();
      })
      .catch(() => 'the final sweep reports it');
  }
}
