// A wrapper counts the sandboxes that run at once.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { contractFile, recipe } from './faults/support.ts';
import { sandproof } from './support/sandproof.ts';

const COUNTING = '#!/bin/sh\necho 1 >>log; "$@"; status=$?; echo -1 >>log; exit $status\n';
// Shared checks with gateways and late looks of their own, and checks of several jobs each.
const CHECKS = 'network.metadata,network.direct-ip,network.dns,resources.output,lifecycle.exit-status,resources.inodes';

test.each([1, 2])('no more than sandbox.concurrency (%i) sandboxes run at once', async (concurrency) => {
  const { document } = recipe('bubblewrap');
  document.sandbox = { command: ['./counting', ...document.sandbox.command], concurrency };
  const files = { ...contractFile(document), counting: COUNTING };
  const { cwd, troubles } = await sandproof(['run', '--only', CHECKS], { files });
  expect(troubles()).toEqual([]);
  let [running, most] = [0, 0];
  for (const change of readFileSync(join(cwd, 'log'), 'utf8').trim().split('\n')) {
    running += Number(change);
    most = Math.max(most, running);
  }
  expect([most, running]).toEqual([concurrency, 0]);
});
