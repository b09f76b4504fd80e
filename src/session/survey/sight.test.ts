import { expect, test } from 'vitest';
import { sightOf } from './sight.ts';

const NOTHING = { probe: null, carriers: null, engine: null, sourceReadsMounts: false };
const probe = (direct: boolean, existing = false) => ({ probe: { direct, existing } });
const carriers = (by: string, onOtherKernel = false) => ({ carriers: { by, existing: false, onOtherKernel } });

test.each([
  ['bubblewrap', probe(true), 'sameHost direct', 'traceable direct'],
  ['docker run', probe(false), 'sameHost', 'traceable'],
  ['docker exec', probe(false, true), 'sameHost existing', 'traceable existing'],
  ['gVisor in Docker', carriers('container', true), 'sameHost ownKernel', ''],
  ['a microVM', carriers('launcher', true), 'sameHost ownKernel direct', ''],
  ['Python in bubblewrap', { ...carriers('launcher'), sourceReadsMounts: true }, 'sameHost direct', 'traceable direct'],
  ['Python in gVisor', { ...carriers('launcher', true), sourceReadsMounts: true }, 'sameHost ownKernel direct', ''],
  ["a service's worker", { ...carriers('service'), sourceReadsMounts: true }, 'sameHost existing', 'traceable'],
  ['a pod whose node has other files', { ...probe(false), engine: { elsewhere: true } }, '', ''],
  ['a container on another machine', { engine: { existing: true } }, 'existing', 'existing'],
  ['a service on another machine', {}, '', ''],
])('what the host sees of %s', (_, sighting, expected, ofMounts) => {
  const { mounts, ...sight } = sightOf({ ...NOTHING, ...sighting });
  const holding = (facts: object) =>
    Object.keys(facts)
      .filter((name) => facts[name])
      .join(' ');
  expect([holding(sight), holding(mounts)]).toEqual([expected, ofMounts]);
});
