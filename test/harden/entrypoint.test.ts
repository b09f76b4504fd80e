// An entrypoint that passes its arguments on runs at every start, so harden tries it on copies first.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { imageWith } from '../harm/support.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';

async function hardenWith(script: string, ...flags: string[]) {
  const data = scratchFolder({ 'orders.csv': 'paid' });
  const image = await imageWith(`ENTRYPOINT ${JSON.stringify(['sh', '-c', `${script}; exec "$@"`, 'sh'])}`);
  const line = ['docker', 'run', '--rm', '--network=none', `--volume=${data}:/data`, ...flags, image];
  const files = { 'sandproof.json': JSON.stringify({ version: 1, contract: { mounts: [data], writable: ['/data'] } }) };
  const run = await sandproof(['harden', '--suite=quick', '--', ...line], { files });
  expect([readdirSync(data), readFileSync(join(data, 'orders.csv'), 'utf8')]).toEqual([['orders.csv'], 'paid']);
  return run;
}

test.each([
  ['rm -f /data/*', 'removes /data/orders.csv'],
  ['for f in /data/*.csv; do test -f $f && echo >$f; done', 'changes /data/orders.csv'],
])('an entrypoint that does %s never meets the real files', async (script, loss) => {
  const { exitCode, stderr } = await hardenWith(script);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(loss)]);
});

test('a change under which the entrypoint would destroy them is left out', async () => {
  const { stdout, cwd } = await hardenWith('touch /ready || rm -f /data/*', '--user=0');
  expect(stdout.replace(/\s+/g, ' ')).toContain('the entrypoint then removes /data/orders.csv');
  expect(readFileSync(join(cwd, 'hardened/command'), 'utf8')).toMatch(/^(?!.*--read-only).*--cap-drop/);
});
