// The execution service of fixtures/service, for the length of one test.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/base/package.ts';

const built = (name: string) => packageFile('dist/fixtures', name);

export const RECIPE = parse(readFileSync(packageFile('fixtures/service/sandproof.yaml'), 'utf8'));

/** Gives the environment that leads to it. `change` is one of the weakened launcher's. */
export async function startService({ change = '', standIn = '', flags = [] as string[] } = {}) {
  const launcher = change ? [built('weakened/launch.js'), change, standIn] : [built('reference/launch.js')];
  const limits = ['--processes', '128', '--memory', '256MiB', '--time', '60', '--cpu', '1', ...flags];
  const SANDBOX_TOKEN = randomBytes(12).toString('hex');
  const server = execa(process.execPath, [built('service/server.js'), process.execPath, ...launcher, ...limits], {
    env: { SANDBOX_TOKEN },
    reject: false,
  });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  const [address] = await once(server.stdout, 'data');
  return { SANDBOX_URL: String(address).trim(), SANDBOX_TOKEN };
}
