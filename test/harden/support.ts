import { execSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect } from 'vitest';
import { parse } from 'yaml';
import { splitWords } from '../../src/base/words.ts';
import { readReport } from '../../src/report/read.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';

type Options = Parameters<typeof sandproof>[1];

export const QUICK = ['--suite', 'quick'];

/** A folder with these files, open to all. A name that ends in a slash is an empty folder. */
export function laidOut(files: Record<string, string>) {
  const top = scratchFolder();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(top, `${name}.`.replace(/\/\.$/, '/x'))), { recursive: true });
    if (!name.endsWith('/')) writeFileSync(join(top, name), content);
  }
  execSync('chmod -R a+rwX .', { cwd: top });
  return top;
}

/** Of every name, owner, mode and byte, and of the time at which each file last changed. */
export const digestOf = (folder: string) =>
  execSync("(find . -printf '%p %y %U:%G %m %l\\n'; find . -type f -printf '%p %C@ ' -exec cksum {} \\;) | sort", {
    cwd: folder,
    encoding: 'utf8',
  });

/** The first lines that harden prints for the contract. */
export const allowanceIn = (stdout: string) =>
  parse(/^ {12}contract:\n( {14}.*\n)+/m.exec(stdout)?.[0] ?? '')?.contract ?? {};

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
    /** The gate, as harden has printed it. */
    gate: () => sandproof(splitWords(/^Gate it: +sandproof (.*)/m.exec(run.stdout)[1]), here),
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
