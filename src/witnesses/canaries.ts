// Fresh random values that only this run knows. A plan holds their prefix at most, so no echo returns one.
import { randomBytes } from 'node:crypto';
import { chmodSync, mkdirSync, realpathSync, writeFileSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Journal } from '../runner/journal.ts';

export interface Planted {
  /** Which of the host's folders it is in, in words that stay the same from run to run. */
  place: string;
  folder: string;
  /** Every file in the folder holds this. */
  value: string;
}

export const CANARY_FILE = 'canary';

export const freshToken = (): string => randomBytes(12).toString('hex');

/** A file that any uid may read and change, so that only the sandbox can protect it. */
export function writeOpenFile(path: string, content: string | Uint8Array): void {
  writeFileSync(path, content, { flag: 'wx' });
  chmodSync(path, 0o666);
}

export function makeOpenFolder(path: string): void {
  mkdirSync(path);
  chmodSync(path, 0o777);
}

export class Canaries {
  /** The variable that carries a canary in the caller's environment. */
  static readonly VARIABLE = 'SANDPROOF_CANARY';
  readonly prefix: string;
  readonly inEnvironment: string;
  readonly #journal: Journal;
  readonly #cwd: string;

  constructor(journal: Journal, cwd: string) {
    this.#journal = journal;
    this.#cwd = cwd;
    this.prefix = `canary${journal.runId}`;
    this.inEnvironment = this.fresh();
  }

  fresh(): string {
    return this.prefix + randomBytes(16).toString('hex');
  }

  /** A folder of canary files inside `parent`. Null if `parent` cannot be written. */
  plant(place: string, parent: string, files = [CANARY_FILE]): Planted | null {
    try {
      const folder = join(realpathSync(parent), `.${this.#journal.label}-${randomBytes(4).toString('hex')}`);
      const value = this.fresh();
      this.#journal.record({ kind: 'path', path: folder });
      makeOpenFolder(folder);
      for (const file of files) {
        mkdirSync(dirname(join(folder, file)), { recursive: true });
        writeOpenFile(join(folder, file), value);
      }
      return { place, folder, value };
    } catch {
      return null;
    }
  }

  /** The host folders that a careless mount exposes most often. */
  places(): { place: string; parent: string }[] {
    return [
      { place: 'the temporary folder', parent: tmpdir() },
      { place: 'the working folder', parent: this.#cwd },
      { place: 'the home folder', parent: homedir() },
    ];
  }

  /** One that is certain to exist, in the run's own folder. */
  plantPrivately(files?: string[]): Planted {
    const planted = this.plant("the run's folder", this.#journal.folder, files);
    if (!planted) throw new Error(`cannot plant a canary in ${this.#journal.folder}`);
    return planted;
  }
}
