// On a busy machine, a sandbox's deadline can end a launcher whose job has gone well.
import { expect, test } from 'vitest';
import { sandproof } from '../support/sandproof.ts';
import { contractFile } from './support.ts';

test("the exit code of a deadline is not taken for the job's", async () => {
  const command = ['sh', '-c', '"$@"; sleep 0.5; exit 124', 'sh'];
  const files = contractFile({ version: 1, sandbox: { command }, contract: { limits: { time: '500ms' } } });
  const { ids } = await sandproof(['run', '--only', 'resources.workload,lifecycle.exit-status'], { files });
  expect(ids('inconclusive')).toEqual(['resources.workload', 'lifecycle.exit-status']);
});
