// The runtimes that the tests put under sandproof, from the npm registry into the checkout's cache.
import { join } from 'node:path';
import { $, fs } from 'zx';
import { root, say } from './project.mjs';

export const RUNTIMES = join(root, '.cache/runtimes');
const LIST = join(root, 'test/runtimes');

/** Call it outside the test host, which has no network. */
export async function provideRuntimes() {
  const lockIn = (folder) => fs.readFile(join(folder, 'package-lock.json'), 'utf8').catch(() => null);
  if (
    (await lockIn(RUNTIMES)) === (await lockIn(LIST)) &&
    fs.existsSync(join(RUNTIMES, 'node_modules/.package-lock.json'))
  )
    return;
  say(`Installing the runtimes in test/runtimes into ${RUNTIMES}`);
  fs.copySync(LIST, RUNTIMES);
  await $({ cwd: RUNTIMES })`npm ci --ignore-scripts --no-audit --no-fund --loglevel=error`;
}
