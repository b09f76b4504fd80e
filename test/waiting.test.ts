// Checks that exhaust a sandbox run while other jobs wait out a long deadline, and neither spoils the other.
import { expect, test } from 'vitest';
import { dockerRecipe, sandproof } from './support/sandproof.ts';

const ONLY = '--only=resources.deadline,resources.processes,resources.memory,lifecycle.teardown,tenancy.sequential';

test.each([
  ['is kept', '10', []],
  ['comes late', '20', ['resources.deadline']],
])('a deadline of 10 s that %s', async (_, seconds, failures) => {
  const files = {
    'sandproof.yaml': dockerRecipe().replace('- "3"', `- "${seconds}"`).replace('time: 3s', 'time: 10s'),
  };
  const { ids, troubles } = await sandproof(['run', ONLY], { files });
  expect([ids('fail'), ids('pass').length], troubles().join('\n')).toEqual([failures, 5 - failures.length]);
});
