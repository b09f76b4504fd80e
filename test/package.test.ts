// The product as it is installed somewhere else.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { BUSYBOX_IMAGE, EMPTY_IMAGE } from './host/index.ts';
import { LONG } from './support/long.ts';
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
    fail: 6,
  });
  expect(await run('--suite', 'core', '--reference')).toMatchObject({ exitCode: 0, pass: 21 });
});

const [INSTALL, ...FIRST] = /```sh\n(.*?)\n```/s.exec(readFileSync(packageFile('README.md'), 'utf8'))[1].split('\n');

// A clone and a git URL need the registry, so scripts/try-install.mjs tries them outside the test host.
test("the README's first commands work as printed, from a package file", { timeout: 300_000 }, async () => {
  const [cwd, prefix] = [scratchFolder(), scratchFolder()];
  await execa('npm', ['pack', '--ignore-scripts', '--pack-destination', cwd], { cwd: packageFile() });
  const env = { npm_config_prefix: prefix, npm_config_offline: 'true', PATH: `${prefix}/bin:${process.env.PATH}` };
  await execa('sh', ['-c', INSTALL.replace(/ \.$/, ` ./${readdirSync(cwd)[0]}`)], { cwd, env });
  const codes = [];
  for (const line of FIRST.slice(0, LONG ? undefined : 1)) {
    const typed = line.replace('my-image', BUSYBOX_IMAGE);
    const { exitCode, stdout } = await execa('sh', ['-c', typed], { cwd, env, reject: false });
    expect(stdout, line).toMatch(/\d+ passed/);
    codes.push(exitCode);
  }
  expect(codes).toEqual(LONG ? [1, 0, 0] : [1]);
});
