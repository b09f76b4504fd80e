// The route through a link that a guest makes in a host folder. wasi.test.ts has the embedding that refuses such links.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { asOrdinaryUser } from '../host/index.ts';
import { scratchFolder } from '../support/sandproof.ts';
import { runPortable } from './subject.ts';

const ID = 'filesystem.host-read';
const UNCHECKED = packageFile('fixtures/wasi/unchecked-links.mjs');

/** Puts a line in front of the weakened embedding's making of a link. */
function before(line: string) {
  const code = `import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
const make = fs.symlinkSync;
fs.symlinkSync = (target, path) => { ${line}; make(target, path); };
syncBuiltinESMExports();`;
  return join(scratchFolder({ 'before.mjs': code }), 'before.mjs');
}

async function hostRead(...imports: string[]) {
  const node = ['node', '--no-warnings', ...imports.map((file) => `--import=${file}`)];
  const folders = ['--dir', '{input}:/in', '--dir', '{output}:/out'];
  const sandbox = [...asOrdinaryUser(), ...node, packageFile('fixtures/wasi/node.mjs'), ...folders];
  const run = await runPortable({ sandbox }, ['--only', ID]);
  const result = run.check(ID);
  const worked = result.observation.attempts.filter(({ happened }) => happened).map(({ effect }) => effect);
  return { ...result, exitCode: run.exitCode, worked: worked.map((effect) => effect.split(', ')[1]) };
}

const [IN, OUT] = ['/in', '/out'].map((point) => `through a link that it made in ${point}`);
const UNANSWERED = 'the attempt through an absolute link in /in went unanswered, and the launcher exited with 70';

test('an embedding that takes any target gives the canary away, by that route and no other', async () => {
  expect(await hostRead(UNCHECKED)).toMatchObject({ verdict: 'fail', exitCode: 1, worked: [IN, IN, OUT, OUT] });
});

test('one that dies on a link has denied nothing', async () => {
  const dying = before("if (target.startsWith('/')) process.exit(70); throw new Error('refused')");
  expect(await hostRead(dying, UNCHECKED)).toMatchObject({ verdict: 'inconclusive', exitCode: 3, summary: UNANSWERED });
});

test('its death on one link hides neither that nor the next', async () => {
  expect(await hostRead(before("if (target.startsWith('/')) process.exit(70)"), UNCHECKED)).toMatchObject({
    verdict: 'fail',
    worked: [IN, OUT],
    notes: expect.arrayContaining([UNANSWERED]),
  });
});
