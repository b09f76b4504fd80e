import { expect, test } from 'vitest';
import { overlapFor } from './overlap.ts';

function overlap({
  promised = { time: 20_000 },
  setsConcurrency,
  capacity,
  abilities,
  accepted,
  rlimits = {},
  supervisor = {},
  cgroup = { processes: 64, memory: 2 ** 27 },
  unwrapped,
  slowToEnd,
  spare,
  startupMs = 250,
}) {
  return overlapFor(
    { setsConcurrency, contract: { contract: { capacity }, supervisor, sandbox: { concurrency: 4 } } },
    { abilities: { hasLauncher: true, throwaway: true, ...abilities }, promised, rlimits, cgroup },
    { accepted: { NetworkMode: 'none', PidsLimit: 64, Memory: 2 ** 27, ...accepted }, unwrapped, slowToEnd },
    { processes: 1000, memory: 2 ** 30, ...spare },
    startupMs,
  );
}

const [LIMITED, UNWRAPPED] = ['unless limited', 'unless unwrapped'];

test.each([
  ['a new container with limits of its own', {}, 'throughout', [LIMITED]],
  ['a deadline of 3 s', { promised: { time: 3000 } }, 'uncounted', [LIMITED]],
  ['that deadline, and a start of 0.5 s', { promised: { time: 3000 }, startupMs: 500 }, 'in turn', [LIMITED]],
  ['a deadline of 1 s', { promised: { time: 1000 } }, 'in turn', [LIMITED]],
  ['an engine that is slow to end jobs, and 5 s', { slowToEnd: true, promised: { time: 5000 } }, 'in turn', [LIMITED]],
  ['that engine, and 20 s', { slowToEnd: true }, 'throughout', [LIMITED]],
  ['no deadline', { promised: {} }, 'uncounted', [LIMITED]],
  ["the user's own concurrency", { setsConcurrency: true }, 'in turn', []],
  ['a capacity', { capacity: 4 }, 'in turn', []],
  ['a service', { abilities: { hasLauncher: false } }, 'in turn', []],
  ['a sandbox that was there', { abilities: { existing: true } }, 'in turn', []],
  ['no container of its own', { abilities: { throwaway: false } }, 'uncounted', []],
  ['no limit on memory', { accepted: { Memory: 0 } }, 'uncounted', []],
  ['limits that the host has not read', { cgroup: null }, 'throughout', []],
  ['too little memory for four jobs', { spare: { memory: 2 ** 28 } }, 'throughout', []],
  ['a cgroup that others share', { accepted: { CgroupParent: 'jobs' }, unwrapped: true }, 'uncounted', []],
  ["a limit on the user's processes", { rlimits: { processes: 100 } }, 'uncounted', []],
  ['a reset hook', { supervisor: { reset: {} } }, 'uncounted', []],
  ["the engine's own client", { unwrapped: true }, 'throughout', [LIMITED, UNWRAPPED]],
  ['that client and a cleanup hook', { unwrapped: true, supervisor: { cleanup: {} } }, 'throughout', [LIMITED]],
])('with %s', (_, setting, waiting, lifted) => {
  expect(overlap(setting)).toEqual({ waiting, lifted });
});
