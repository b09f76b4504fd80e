// What the tests of faults share.
import { readdirSync } from 'node:fs';
import { expect } from 'vitest';
import { readText } from '../../src/host/procfs.ts';
import { Fixture } from '../../src/workflows/calibrate/twins/fixture.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { inventory } from '../support/sandproof.ts';

export const recipe = (runtime: 'bubblewrap' | 'docker', standIn = '') =>
  new Fixture(runtime, { standIn, image: BUSYBOX_IMAGE });

export const contractFile = (document: object) => ({ 'sandproof.json': JSON.stringify(document) });

/** The names of the probes that run. That of a detached one ends in `d`. */
export const probes = () =>
  readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && readText(`/proc/${pid}/cmdline`))
    .flatMap((pid) => /^sp[0-9a-f]{12}.?/.exec(readText(`/proc/${pid}/comm`) ?? '')?.[0] ?? []);

export const soon = (look: () => unknown) => expect.poll(look, { timeout: 60_000, interval: 10 }).toBeTruthy();

/** Gives a test that nothing has been added since. An engine's helpers end a moment after their container. */
export function takeStock(...folders: string[]) {
  const before = inventory(...folders);
  const added = () =>
    Object.entries(inventory(...folders)).flatMap(([kind, items]) =>
      items
        .filter((item) => !before[kind].includes(item))
        .map((item) => `${kind}: ${item} ${kind === 'processes' ? readText(`/proc/${item}/cmdline`) : ''}`),
    );
  return () => expect.poll(added, { timeout: 5000, interval: 200 }).toEqual([]);
}
