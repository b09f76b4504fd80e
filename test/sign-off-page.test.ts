// What an auditor is told: the release, the last line and the page.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readWaivers } from '../src/workflows/signoff/waivers/read.ts';
import { CONTRACT, project, REPORT } from './support/release.ts';

const PASSING = 'filesystem.host-read,resources.workload';

async function signed(...flags: string[]) {
  const release = project();
  await release.run(PASSING);
  expect(await release.sign(...flags)).toMatchObject({ exitCode: 0 });
  return release;
}

test('a sign-off holds for its own release only', async () => {
  const { verify } = await signed('--release=v1.4');
  expect(await verify('--release=v1.4')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^held .*release +v1.4/s),
  });
  expect(await verify('--release=v1.5')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/REFUSED .*v1.4/),
  });
  expect((await (await signed()).verify('--release=v1.4')).exitCode).toBe(1);
});

test('the page has what an auditor asks for, as text, and a refusal writes none', async () => {
  const name = '<b>v1</b> & co';
  const { verify, read, cwd } = await signed('--release', name);
  expect((await verify('--release=other', '--out=page.html')).exitCode).toBe(1);
  expect(existsSync(join(cwd, 'page.html'))).toBe(false);
  expect((await verify('--out', REPORT)).exitCode).toBe(2);
  expect((await verify('--release', name, '--out=page.html')).exitCode).toBe(0);
  const page = read('page.html');
  expect(page).not.toContain('<b>v1');
  for (const text of [
    'v1&lt;/b&gt; &amp; co',
    'platform-team',
    'one user, one workspace',
    'sandproof verify',
    'partial',
  ])
    expect(page).toContain(text);
});

test('one pass with everything else excepted is never a plain "Verified"', async () => {
  const { cli, write } = project();
  const { report } = await cli('run', '--only=resources.workload');
  const others = report.checks.filter(({ id }) => id !== 'resources.workload').map(({ id }) => `${id}: later`);
  write('sandproof.yaml', CONTRACT.replace(/except: .*/, `except: { ${others.join(', ')} }`));
  await cli('run');
  expect((await cli('signoff', REPORT, '--key=platform-team')).exitCode).toBe(0);
  const { stdout } = await cli('verify', REPORT, '--key=platform-team.pub');
  expect(stdout.split('\n').at(-1)).toMatch(
    /^Verified \(partial; excepted: all of filesystem, network.*not tested: resources\./,
  );
});

test('a run that failed its gate is refused', async () => {
  const { cli, run, edit, sign } = project();
  await run(PASSING);
  edit('cancel.sh', 'kill', 'true');
  expect((await cli('run', '--only', PASSING, '--baseline=reports/baseline.json')).exitCode).toBe(1);
  expect(await sign()).toMatchObject({ exitCode: 1, stdout: expect.stringMatching(/REFUSED .*gate/) });
});

test('a matching fingerprint comes with what it cannot see', async () => {
  const { verify } = await signed();
  expect((await verify('--current')).stdout).toMatch(/has the signed fingerprint\.\n.*cannot see.*artifacts/s);
});

test.each([
  ['version: 1\nwaivers:\n\t- check: a\n', /waivers.yaml:3:1: .*tab/i],
  ['version: one\nwaivers: []\n', /waivers.yaml:1:\d+: .*version/],
])('waivers %j are refused with the cause', (text, cause) => {
  const { cwd } = project({ 'waivers.yaml': text });
  expect(() => readWaivers(join(cwd, 'waivers.yaml'))).toThrow(cause);
});

test('a quoted version of waivers is read as it is in a contract', async () => {
  const { cwd, cli } = project({ 'waivers.yaml': 'version: "1"\nwaivers: []\n', 'quoted.yaml': 'version: "1"\n' });
  expect((await cli('run', '--plan', '-c', 'quoted.yaml', '--', 'env')).exitCode).toBe(0);
  expect(readWaivers(join(cwd, 'waivers.yaml'))).toEqual([]);
});
