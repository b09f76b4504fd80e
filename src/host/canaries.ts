// Fresh random values that only this run knows. A plan holds their prefix at most, so no echo returns one.
import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { CANARY_FILE } from '../base/names.ts';
import { parentsOf } from '../base/paths.ts';
import { databaseWith } from './database.ts';
import { createFile, createFolder, readStart, statusOf } from './files.ts';
import type { Journal } from './journal.ts';

export interface Planted {
  /** Which of the host's folders it is in, such as `home`. */
  place: string;
  folder: string;
  /** Every file in the folder holds this. */
  value: string;
}

/** What a canary file holds. Null unless it is a regular file. */
export const canaryIn = (folder: string, file = CANARY_FILE): string | null =>
  readStart(join(folder, file))?.toString() ?? null;

/** Creates the file and the folders above it. Whatever is there already is left as it is. */
export function createBelow(top: string, file: string, content: string): void {
  for (const parent of parentsOf(file)) {
    if (!statusOf(join(top, parent))) createFolder(join(top, parent));
    if (!statusOf(join(top, parent))?.isDirectory()) return;
  }
  if (!statusOf(join(top, file))) createFile(join(top, file), content);
}

export class Canaries {
  readonly prefix: string;
  /** The one in the environment of every launcher. */
  readonly inEnvironment: string;
  /** The one that a broker holds as the provider's credential. */
  readonly credential: string;
  readonly #journal: Journal;
  readonly #cwd: string;
  /** Where the places led before any sandbox ran. */
  readonly #real: Map<string, string>;

  readonly #importable: boolean;

  /** With `importable`, each canary has copies beside it: a JSON module and an SQLite database. */
  constructor(journal: Journal, cwd: string, importable = false) {
    this.#importable = importable;
    this.#journal = journal;
    this.#cwd = cwd;
    this.prefix = `canary${journal.runId}`;
    this.inEnvironment = this.fresh();
    this.credential = this.fresh();
    const parents = this.places().flatMap(({ parent }) => (existsSync(parent) ? parent : []));
    this.#real = new Map(parents.map((parent) => [parent, realpathSync(parent)]));
  }

  fresh(): string {
    return this.prefix + randomBytes(16).toString('hex');
  }

  /** A folder of canary files inside `parent`. Null if `parent` cannot be written. */
  plant(place: string, parent: string, files = [CANARY_FILE]): Planted | null {
    try {
      const folder = join(
        this.#real.get(parent) ?? parent,
        `.${this.#journal.label}-${randomBytes(4).toString('hex')}`,
      );
      const value = this.fresh();
      this.#journal.record({ kind: 'path', path: folder });
      createFolder(folder);
      for (const file of files) {
        createBelow(folder, file, value);
      }
      if (this.#importable && files.includes(CANARY_FILE)) {
        createBelow(folder, `${CANARY_FILE}.json`, `"${value}"`);
        createFile(join(folder, `${CANARY_FILE}.db`), databaseWith(value));
      }
      return { place, folder, value };
    } catch {
      return null;
    }
  }

  /** The host folders that a careless mount exposes most often. A `common` one is used by other programs too. */
  places(): { place: string; parent: string; common: boolean }[] {
    return [
      { place: 'temporary', parent: tmpdir(), common: true },
      { place: 'working', parent: this.#cwd, common: false },
      { place: 'home', parent: homedir(), common: true },
    ];
  }

  /** One that is certain to exist, in the run's own folder. */
  plantPrivately(files?: string[]): Planted {
    const planted = this.plant('run', this.#journal.folder, files);
    if (!planted) throw new Error(`cannot plant a canary in ${this.#journal.folder}`);
    return planted;
  }
}
