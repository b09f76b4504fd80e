import { expect, test } from 'vitest';
import { disagreementsIn } from './disagreements.ts';

test.each([
  ['/opt/models', []],
  ['/opt/models/large', []],
  ['/opt', []],
  ['/', []],
  ['/opt/models-old', ['/opt/models']],
  ['/opt/mod', ['/opt/models']],
])('with %s mounted, a contract that exposes /opt/models disagrees about %j', (source, targets) => {
  const inventory = { abilities: {}, limits: {}, mounts: [{ point: '/data', sources: [source] }] };
  const found = disagreementsIn({ limits: {}, mounts: ['/opt/models'] }, {}, inventory);
  expect(found.map(({ target }) => target)).toEqual(targets);
});
