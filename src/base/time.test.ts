import { readFile } from 'node:fs/promises';
import { expect, test } from 'vitest';
import { now, until } from './time.ts';

test('input still arrives while two polls each take longer than their pause', async () => {
  let arrived = false;
  let looks = 0;
  const look = () => {
    // By now, each poll's timer is due whenever the other's look ends.
    if (++looks === 6) void readFile(new URL(import.meta.url)).then(() => (arrived = true));
    for (const end = now() + 8; now() < end; );
    return arrived;
  };
  expect(await Promise.all([until(look, 5000, 2), until(look, 5000, 2)])).toEqual([true, true]);
});
