import { spawnSync } from 'node:child_process';
import { asOrdinaryUser, assertInTestHost } from './index.ts';

export default function setup(): void {
  assertInTestHost();
  const [program = '', ...words] = asOrdinaryUser();
  if (
    spawnSync(program, [
      ...words,
      process.execPath,
      '-e',
      'fs.readFileSync(process.argv[1])',
      `${process.cwd()}/package.json`,
    ]).status !== 0
  ) {
    throw new Error('Some tests run as an ordinary user, who cannot read this checkout. Run "chmod -R a+rX ." in it.');
  }
}
