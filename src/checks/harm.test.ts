import { expect, test } from 'vitest';
import { CHECKS } from './index.ts';

test('every built-in check says what its failure gives the workload', () => {
  expect(CHECKS.filter(({ harm }) => !harm).map(({ id }) => id)).toEqual([]);
});

test('a capability that reaches past the sandbox is worse than a default one', () => {
  const harm = CHECKS.find(({ id }) => id === 'identity.capabilities').harm as (findings) => { severity: string };
  expect(['CHOWN', 'SYS_ADMIN'].map((key) => harm([{ key }]).severity)).toEqual(['medium', 'high']);
});
