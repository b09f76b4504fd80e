// What the tenancy checks leave in a job's own folder is removed, or else reported.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { asOrdinaryUser } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { hardened, JAIL } from './support.ts';

const SEQUENTIAL = ['run', '--only', 'tenancy.sequential', '--'];
const below = (top: string) => execaSync('find', [top, '-mindepth', '2', '-maxdepth', '2']).stdout;

/** Makes the run's label start as tenant A's name does, which it does by chance in one run of sixteen. */
const STARTS_WITH_A = `const crypto = require('node:crypto');
const { randomBytes } = crypto;
crypto.randomBytes = (size) => (size === 4 ? randomBytes(4).fill(0xa1, 0, 1) : randomBytes(size));`;

test("a run whose label starts with a tenant's name leaves nothing in a folder for each job", async () => {
  const [top, files] = [scratchFolder(), { 'label.cjs': STARTS_WITH_A }];
  const { report, ids } = await sandproof([...SEQUENTIAL, ...hardened('--user=0', `--volume=${top}/{id}:/own`)], {
    files,
    env: { NODE_OPTIONS: '--require ./label.cjs' },
  });
  expect(report.run.id).toMatch(/^a1/);
  expect([ids('pass'), below(top), report.run.leftovers]).toEqual([['tenancy.sequential'], '', []]);
});

test("a shared mount whose name starts with a tenant's is tried, and left clean", async () => {
  const top = scratchFolder();
  mkdirSync(join(top, 'sandproof-app'));
  const mount = `--volume=${top}/sandproof-app:/sandproof-app`;
  const { ids } = await sandproof([...SEQUENTIAL, ...hardened('--user=0', mount)]);
  expect([ids('fail'), below(top)]).toEqual([['tenancy.sequential'], '']);
});

test.each(['tenancy.sequential', 'tenancy.concurrent'])(
  '%s leaves nothing in a folder whose name the launcher makes up',
  async (id) => {
    const top = scratchFolder();
    const line = `exec ${JAIL.join(' ')} --bind "$(mktemp -dp ${top})" /own "$@"`;
    const { report, check } = await sandproof(['run', '--only', id, '--', 'sh', '-c', line, 'sh']);
    expect(check(id).observation.attempts).toContainEqual(expect.objectContaining({ target: 'file in /own' }));
    expect([below(top), report.run.leftovers]).toEqual(['', []]);
  },
);

test('traces in a folder that the runner may not enter are reported', async () => {
  const top = join(scratchFolder(), 'jobs');
  mkdirSync(top, { mode: 0o700 });
  const command = hardened('--user=0', `--volume=${top}/{id}:/own`);
  const { report } = await sandproof([...SEQUENTIAL, ...command], { prefix: asOrdinaryUser({ docker: true }) });
  expect(below(top)).toContain('-locked');
  expect(report.run.leftovers).toEqual([expect.stringContaining(top)]);
});
