// The product as it is installed somewhere else.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../src/package.ts';
import { EMPTY_IMAGE } from './host/index.ts';
import { longTest } from './support/long.ts';
import { scratchFolder } from './support/sandproof.ts';

test('installed from `npm pack`, with no dependency and no compiler, it runs the main job and the reference', async () => {
  const cwd = scratchFolder({ 'package.json': '{}' });
  await execa('npm', ['pack', '--ignore-scripts', '--pack-destination', cwd], { cwd: packageFile() });
  await execa('npm', ['install', '--offline', `./${readdirSync(cwd).find((name) => name.endsWith('.tgz'))}`], { cwd });
  expect(readdirSync(join(cwd, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['sandproof']);

  const bin = join(cwd, 'bin');
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync((await execa('which', ['docker'])).stdout, join(bin, 'docker'));
  const run = async (...args: string[]) => {
    const { exitCode } = await execa(join(cwd, 'node_modules/.bin/sandproof'), ['run', ...args], {
      cwd,
      env: { PATH: bin },
      reject: false,
    });
    return { exitCode, ...JSON.parse(readFileSync(join(cwd, 'reports/report.json'), 'utf8')).summary };
  };
  expect(await run('--suite', 'core', '--', 'docker', 'run', '--rm', '--network', 'none', EMPTY_IMAGE)).toMatchObject({
    exitCode: 1,
    pass: 9,
    fail: 5,
  });
  expect(await run('--suite', 'core', '--reference')).toMatchObject({ exitCode: 0, pass: 21 });
});

const [INSTALL, ...FIRST] = /```sh\n(.*?)\n```/s.exec(readFileSync(packageFile('README.md'), 'utf8'))[1].split('\n');

/** The checkout's files as they are now, in a repository of their own, with nothing installed or built. */
async function freshClone() {
  const cwd = scratchFolder();
  const copy = `git ls-files -coz --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C ${cwd}`;
  await execa('sh', ['-c', copy], { cwd: packageFile() });
  await execa(
    'sh',
    ['-c', 'git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a'],
    { cwd },
  );
  return cwd;
}

async function followReadme(cwd: string, source: string) {
  const prefix = scratchFolder();
  const env = { npm_config_prefix: prefix, npm_config_offline: 'true', PATH: `${prefix}/bin:${process.env.PATH}` };
  await execa('sh', ['-c', INSTALL.replace(/ \.$/, ` ${source}`)], { cwd, env });
  for (const line of FIRST) {
    const { exitCode, stdout } = await execa('sh', ['-c', line.replace('my-image', EMPTY_IMAGE)], {
      cwd,
      env,
      reject: false,
    });
    expect([exitCode, stdout], line).toEqual([
      line.includes('--reference') ? 0 : 1,
      expect.stringContaining('resources.inodes'),
    ]);
  }
}

test("the README's first commands work from a clone", async () => followReadme(await freshClone(), '.'), 600_000);

longTest(
  'they work from a git URL',
  async () => followReadme(scratchFolder(), `git+file://${await freshClone()}`),
  600_000,
);

longTest(
  'they work from a package file',
  async () => {
    const cwd = scratchFolder();
    await execa('npm', ['pack', '--ignore-scripts', '--pack-destination', cwd], { cwd: packageFile() });
    await followReadme(cwd, `./${readdirSync(cwd)[0]}`);
  },
  600_000,
);
