// A run's use of an engine: what it writes into the journal, and how that is removed again.

import { basename } from 'node:path';
import { groupBy } from '../../base/distinct.ts';
import { messageOf } from '../../base/errors.ts';
import { labelOf } from '../../host/journal.ts';
import { joinSwept, type Swept } from '../../host/sweep.ts';
import type { BackendSetting } from '../backend.ts';
import { ENGINE_VARIABLE, type EngineAddress } from './address.ts';
import { Containers } from './containers.ts';
import type { EngineEntry } from './entry.ts';
import { EngineWatch } from './watch.ts';

export class EngineUse {
  readonly #setting: Pick<BackendSetting, 'journal' | 'signal'>;
  #watch: EngineWatch | undefined;

  constructor(setting: Pick<BackendSetting, 'journal' | 'signal'>) {
    this.#setting = setting;
  }

  /** Call it before the engine may be used, and again once it is known to be. */
  record(thing: EngineEntry): void {
    this.#setting.journal.record({ kind: 'backend', backend: 'engine', thing });
    if (thing.used) this.watch(thing.address);
  }

  watch(address: EngineAddress): void {
    const { signal } = this.#setting;
    if (this.#watch || signal.aborted) return;
    this.#watch = new EngineWatch(address);
    signal.addEventListener('abort', () => this.#watch?.dispose());
    // If it stops during the first launch, it may be left with a container.
    this.#watch.watchable
      .then((answered) => answered && !signal.aborted && this.record({ address, used: true }))
      .catch(() => 'the next entry fails too, and says why');
  }

  async stopped(): Promise<boolean> {
    return !this.#setting.signal.aborted && Boolean(await this.#watch?.stopped());
  }
}

/** Podman's global flags that name a program, or a file that can. It remembers a container's own. */
const NAMES_PROGRAM = /^--(conmon|runtime|runtime-flag|network-cmd-path|hooks-dir|module|storage-opt)(=|$)/;

/** A sandbox that confines nothing could have written to the journal, so it may name no program to run. */
function defused(address: EngineAddress): EngineAddress | null {
  if ('socket' in address) return address;
  const at = address.client.findIndex((word) => ['docker', 'podman'].includes(basename(word)));
  if (at < 0 || !Object.keys(address.environment).every((name) => ENGINE_VARIABLE.test(name))) return null;
  const [program = '', ...flags] = address.client.slice(at);
  const kept = flags.filter(
    (word, index) => !NAMES_PROGRAM.test(word) && NAMES_PROGRAM.exec(flags[index - 1] ?? '')?.[2] !== '',
  );
  return { ...address, client: [...(at > 0 ? ['sudo'] : []), basename(program), ...kept] };
}

async function removeFrom(address: EngineAddress, entries: EngineEntry[], runId: string): Promise<Swept> {
  const containers = new Containers(address);
  const silent = entries.some(({ used }) => used) ? ['any containers of this run: the engine does not answer'] : [];
  if ((await containers.remains(runId)) === null) return { removed: [], leftovers: silent };
  const names = entries.flatMap(({ named }) =>
    named && new RegExp(`^${labelOf(runId)}[\\w-]*$`).test(named) ? named : [],
  );
  const inspected = await Promise.all(names.map((name) => containers.inspect(name).catch(() => null)));
  const gone = await containers
    .remove(runId, [
      ...entries.flatMap(({ container }) => container ?? []),
      ...inspected.flatMap((one) => one?.Id ?? []),
    ])
    .then(
      (ids) => ({ removed: ids.map((id) => `container ${id}`), leftovers: [] }),
      (error: unknown) => ({ removed: [], leftovers: [messageOf(error)] }),
    );
  for (const folder of entries.flatMap(({ folder }) => folder ?? []))
    await (await import('./emptying.ts'))
      .emptyThrough(address, runId, folder)
      .catch(() => 'what stays in it is reported');
  return joinSwept([
    gone,
    await containers.discard(
      runId,
      entries.flatMap(({ object }) => object ?? []),
    ),
  ]);
}

export async function removeFromEngines(all: EngineEntry[], runId: string, afterCrash: boolean): Promise<Swept> {
  const swept: Swept[] = [];
  for (const entries of groupBy(
    all.filter(({ used }) => used !== null),
    ({ address }) => JSON.stringify(address),
  )) {
    const address = afterCrash ? defused(entries[0].address) : entries[0].address;
    if (address) swept.push(await removeFrom(address, entries, runId));
  }
  return joinSwept(swept);
}
