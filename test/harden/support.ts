import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { readReport } from '../../src/report/read.ts';
import { sandproof } from '../support/sandproof.ts';

type Options = Parameters<typeof sandproof>[1];

export async function hardening(jobs: string[], command: string[], options: Options = {}, flags: string[] = []) {
  const run = await sandproof(
    ['harden', ...jobs.flatMap((job) => ['--try', job]), ...flags, '--', ...command],
    options,
  );
  const read = (name: string) => readFileSync(join(run.cwd, 'hardened', name), 'utf8');
  const open = () =>
    readReport(join(run.cwd, 'hardened/report.json'))
      .checks.filter(({ verdict }) => verdict === 'fail' || verdict === 'inconclusive')
      .map(({ id }) => id);
  const here = { cwd: run.cwd, env: options.env };
  return {
    ...run,
    here,
    said: `${run.stdout}\n${run.stderr}`,
    read,
    open,
    contract: () => parse(read('sandproof.yaml')),
    /** As a user would, with no contract. */
    job: (job: string) =>
      execa('sh', ['-c', `${read('command').trim()} ${job}`], { ...here, reject: false, stdin: 'ignore' }),
  };
}

export type Hardening = Awaited<ReturnType<typeof hardening>>;

export async function expectSettled({ here, read }: Hardening, suite = 'full') {
  const [command, contract] = [read('command'), read('sandproof.yaml')];
  const again = await sandproof(['harden', '--suite', suite, '-c', 'hardened/sandproof.yaml'], here);
  expect(again.stdout, again.stderr).toContain('Nothing was changed.');
  expect([read('command'), read('sandproof.yaml')]).toEqual([command, contract]);
}

/** Each printed change: what it adds, and the checks that it names. */
export const changesIn = (stdout: string) =>
  (stdout.split('\n\n')[0] ?? '')
    .split(/\n(?=[+-] )/)
    .slice(1)
    .map((text) => ({
      adds: [...text.matchAll(/\+ (\S+)/g)].map(([, word]) => word),
      names: text.match(/(?<= )(filesystem|network|identity|resources|lifecycle|tenancy)\.[a-z6-]+/g) ?? [],
    }));
