import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hideInCommand } from '../../base/secrets/words.ts';
import { shareableScan } from './shareable.ts';

test('a folder with a random name stays in a contract, and a random name below it that does not exist is hidden', () => {
  const top = mkdtempSync(join(tmpdir(), 'shareable-'));
  onTestFinished(() => rmSync(top, { recursive: true }));
  const folder = join(top, 'tmp.aB3cD9xQ');
  mkdirSync(folder);
  const written = (path: string) =>
    hideInCommand(
      ['env', `CODEX_HOME=${path}`, 'sh', '-c', `cd ${path} && true`],
      shareableScan({ cwd: top, here: top }),
    );
  expect(written(folder)).toEqual(['env', `CODEX_HOME=${folder}`, 'sh', '-c', `cd ${folder} && true`]);
  expect(written(join(folder, 'kZ8pW2nR7'))).not.toContainEqual(expect.stringContaining('kZ8pW2nR7'));
});
