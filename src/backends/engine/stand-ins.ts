// An engine that does not see our folders would create them on its own host, where nobody could remove them.
// So each is replaced with a volume of the run's.
import { basename, relative } from 'node:path';
import { isWithin } from '../../base/paths.ts';
import type { AnnouncedMount } from '../backend.ts';
import type { EngineFlag } from './command-line.ts';

const SOURCE = { volume: /^()([^:]+)(?=:)/, mount: /((?:^|,)(?:source|src)=)([^,]+)/ };

export class StandIns {
  /** The path that each volume stands for. */
  readonly #paths = new Map<string, string>();
  readonly #runFolder: string;
  readonly #record: (name: string) => void;

  constructor(runFolder: string, record: (name: string) => void) {
    this.#runFolder = runFolder;
    this.#record = record;
  }

  /** The flag's placeholders have been filled in. */
  replace(flag: EngineFlag): EngineFlag {
    const { name, value } = flag;
    if ((name !== 'volume' && name !== 'mount') || !value) return flag;
    const path = SOURCE[name].exec(value)?.[2];
    if (!path || !isWithin(path, this.#runFolder)) return flag;
    const volume = `${basename(this.#runFolder)}-${relative(this.#runFolder, path).replace(/[^\w.-]/g, '_')}`;
    this.#record(volume);
    this.#paths.set(volume, path);
    const replaced = value.replace(SOURCE[name], (_, before: string) => before + volume);
    // Options that only a bind takes.
    const parts = replaced.split(',').filter((part) => name === 'volume' || !part.startsWith('bind-'));
    return { name, value: parts.map((part) => (part === 'type=bind' ? 'type=volume' : part)).join(',') };
  }

  /** It has neither the folder's content nor its permissions, so no check may take it for the folder. */
  announce(mount: AnnouncedMount): AnnouncedMount {
    const standsIn = mount.source?.split('/').some((part) => this.#paths.has(part));
    return standsIn ? { point: mount.point, origin: 'harness', source: null } : mount;
  }

  /** With the paths in place of the volumes' names, so that it is the same from run to run. */
  restore<T>(value: T): T {
    const names = new RegExp(`(?<=")${basename(this.#runFolder)}-[\\w.-]+`, 'g');
    const text = JSON.stringify(value).replace(names, (name) =>
      JSON.stringify(this.#paths.get(name) ?? name).slice(1, -1),
    );
    return JSON.parse(text) as T;
  }
}
