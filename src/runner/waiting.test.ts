import { expect, test } from 'vitest';
import { waitingFor } from './waiting.ts';

test.each([
  ['a new container with limits of its own', {}, 'throughout'],
  ['a deadline of 6 s', { time: 6000 }, 'uncounted'],
  ['a deadline of 3 s', { time: 3000 }, 'in turn'],
  ["the user's own concurrency", { setsConcurrency: true }, 'in turn'],
  ['a capacity', { capacity: 4 }, 'in turn'],
  ['a service', { abilities: { hasLauncher: false } }, 'in turn'],
  ['a sandbox that was there', { abilities: { existing: true } }, 'in turn'],
  ['no container of its own', { abilities: { throwaway: false } }, 'uncounted'],
  ['no limit on memory', { accepted: { Memory: 0 } }, 'uncounted'],
  ['a cgroup that others share', { accepted: { CgroupParent: 'jobs' } }, 'uncounted'],
  ["a limit on the user's processes", { rlimits: { processes: 100 } }, 'uncounted'],
  ['a reset hook', { supervisor: { reset: {} } }, 'uncounted'],
])(
  'with %s',
  (_, { time = 20_000, setsConcurrency, capacity, abilities, accepted, rlimits = {}, supervisor = {} }, expected) => {
    const loaded = { setsConcurrency, contract: { contract: { capacity }, supervisor } };
    const inventory = { abilities: { hasLauncher: true, throwaway: true, ...abilities }, promised: { time }, rlimits };
    expect(waitingFor(loaded, inventory, { NetworkMode: 'none', PidsLimit: 64, Memory: 2 ** 27, ...accepted })).toBe(
      expected,
    );
  },
);
