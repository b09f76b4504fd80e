// What the survey concludes from a recording of each backend. RECORD=1 npm test -- test/backends makes them again.
import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ioDuring } from '../../../test/support/purity.ts';
import { recordedSurvey, SURVEYS } from '../../../test/support/surveys.ts';
import { conclude } from './conclude.ts';

const SIGHT = ['sameHost', 'processesVisible', 'carried', 'ownKernel', 'direct', 'existing', 'mayBeExisting'];
const sightIn = ({ abilities }) => SIGHT.filter((name) => abilities[name]).join(' ');

const MEMORY = 256 * 2 ** 20;

/** What the host sees, whose the root is, where the input shows, and the limit on memory. */
const BACKENDS = [
  ['bubblewrap', 'sameHost processesVisible direct', 'memory', '/in', MEMORY],
  ['codex', 'sameHost processesVisible direct', 'memory', null, undefined],
  ['deno', 'sameHost carried direct', 'memory', '{input}', undefined],
  ['docker', 'sameHost processesVisible', 'image', '/in', MEMORY],
  ['firejail', 'sameHost processesVisible direct', 'host', '{input}', undefined],
  ['gvisor', 'sameHost carried ownKernel', 'image', '/in', MEMORY],
  ['http', 'sameHost processesVisible', 'memory', null, MEMORY],
  ['kubernetes', 'sameHost processesVisible', 'image', '/in', MEMORY],
  ['node-wasi', 'sameHost carried direct', undefined, '/in', undefined],
  ['podman', 'sameHost processesVisible', 'image', '/in', MEMORY],
  ['pyodide', 'sameHost carried direct', 'memory', null, undefined],
  ['python-worker', 'sameHost carried existing', 'memory', null, undefined],
  ['qemu-microvm', 'sameHost carried ownKernel direct', 'image', null, undefined],
  ['quickjs', 'sameHost carried direct', 'memory', null, undefined],
  ['sandbox-runtime', 'sameHost processesVisible direct', 'host', '{input}', undefined],
  ['wasmer', 'sameHost carried direct', 'memory', '/in', undefined],
  ['workerd', 'sameHost carried existing', 'memory', null, undefined],
];

test('every recording has a row', () => {
  expect(readdirSync(SURVEYS).sort()).toEqual(BACKENDS.map(([name]) => `${name}.json`).sort());
});

test.each(BACKENDS)('%s', (name, ...expected) => {
  const gathered = recordedSurvey(name);
  const { inventory } = conclude(gathered);
  const root = inventory.mounts.find(({ point }) => point === '/');
  expect([sightIn(inventory), root?.origin, inventory.points.input, inventory.limits.memory]).toEqual(expected);
  expect([ioDuring(() => conclude(gathered)), gathered]).toEqual([[], recordedSurvey(name)]);
  expect(() => Object.assign(inventory.abilities, { sameHost: false })).toThrow();
});

const described = (name, more) => ({ description: { ...recordedSurvey(name).description, ...more } });

test.each([
  ['a container on another machine', 'docker', { outside: null }, '', MEMORY],
  [
    'one that exec enters there',
    'docker',
    { outside: null, ...described('docker', { existing: true }) },
    'existing',
    MEMORY,
  ],
  [
    'a pod whose node has other files',
    'kubernetes',
    described('kubernetes', { elsewhere: true }),
    'processesVisible',
    MEMORY,
  ],
  ['a service on another machine', 'http', { outside: null }, 'mayBeExisting', undefined],
  ['an interpreter that was not found', 'python-worker', { carried: null }, 'mayBeExisting', undefined],
])('%s is out of sight, and the report says so', (_, name, changes, sight, memory) => {
  const { inventory, notices } = conclude({ ...recordedSurvey(name), ...changes });
  expect([sightIn(inventory), inventory.limits.memory]).toEqual([sight, memory]);
  expect(notices.join()).toContain('cannot be seen from this machine');
});
