// Each guide is followed as it is printed: its files are written, its commands run, and the lines that it shows must come.
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { afterAll, expect, test } from 'vitest';
import { RUNTIMES } from '../scripts/lib/runtimes.mjs';
import { packageFile } from '../src/base/package.ts';
import { user } from './agents/support.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE } from './host/index.ts';
import { made, serving } from './services/support.ts';
import { LONG } from './support/long.ts';
import { CLI, dockerRecipe, scratchFolder } from './support/sandproof.ts';

const withRecipe = () => ({
  cwd: scratchFolder({ 'sandproof.yaml': dockerRecipe().replace('hardened-docker', 'code-runner') }),
});

/** What each guide takes the reader to have. */
const GIVEN = {
  'agents.md': () => {
    const { cwd, home } = user();
    return { cwd, prefix: [...asOrdinaryUser(), `HOME=${home}`] };
  },
  'containers.md': () => ({}),
  'incidents.md': () => ({
    cwd: scratchFolder({ 'supervise.sh': readFileSync(packageFile('fixtures/docker/supervise.sh'), 'utf8') }),
  }),
  'production.md': withRecipe,
  'pull-requests.md': () => ({}),
  'services.md': async () => {
    const name = await made(['docker'], 'run', BUSYBOX_IMAGE, 'sleep', '600');
    const { files } = await serving('dockerode');
    return { names: { 'runner-7': name }, env: { SERVICE_URL: /url: (.*)/.exec(files['sandproof.yaml'])[1] } };
  },
  'sign-off.md': withRecipe,
};

const textOf = (guide: string) => readFileSync(packageFile('docs/guides', guide), 'utf8');
/** Times differ from run to run. */
const squeezed = (text: string) =>
  text
    .replace(/\d+\.\d+ s\b/g, 'TIME')
    .replace(/\s+/g, ' ')
    .trim();

function programs() {
  const bin = scratchFolder();
  symlinkSync(CLI, join(bin, 'sandproof'));
  symlinkSync(packageFile('examples/production/sandproof-watch'), join(bin, 'sandproof-watch'));
  symlinkSync(join(RUNTIMES, 'node_modules/.bin/mcp-server-code-runner'), join(bin, 'mcp-server-code-runner'));
  return `${bin}:${process.env.PATH}`;
}

test('there is a guide for each job, of at most 700 words', () => {
  expect(readdirSync(packageFile('docs/guides'))).toEqual(Object.keys(GIVEN));
  expect(Object.keys(GIVEN).filter((guide) => squeezed(textOf(guide)).split(' ').length > 700)).toEqual([]);
});

// mcp-server-code-runner leaves its last job there, and another user's could then not write it.
afterAll(() => rmSync('/tmp/tmp.js', { force: true }));

// That guide runs the full suite four times.
const FOLLOWED = Object.entries(GIVEN).filter(([guide]) => LONG || guide !== 'containers.md');

test.each(FOLLOWED)('%s works as printed', { timeout: 900_000 }, async (guide, given) => {
  const { cwd = scratchFolder(), prefix = [], env = {}, names = {} } = await given();
  const variables = { ...env, PATH: programs() };
  const text = Object.entries({ 'my-image': BUSYBOX_IMAGE, ...names }).reduce(
    (all, [name, real]) => all.replaceAll(name, real),
    textOf(guide),
  );
  for (const [, language, code] of text.matchAll(/^```(\w+)\n(.*?)^```/gms)) {
    const [line, file] = /^(?:#|\/\/) ([\w./-]+)\n/m.exec(code) ?? [];
    if (file && language !== 'console') {
      mkdirSync(dirname(join(cwd, file)), { recursive: true });
      writeFileSync(join(cwd, file), code.replace(line, ''), { mode: 0o755 });
    }
    for (const step of language === 'console' ? code.split(/^\$ /m).slice(1) : []) {
      const [command, ...shown] = step.trimEnd().split('\n');
      const [, name, value] = /^export (\w+)=(.*)/.exec(command) ?? [];
      if (name) variables[name] = value.replace('$PWD', cwd);
      const [program, ...words] = [...prefix, 'sh', '-c', command];
      const { all, exitCode } = await execa(program, words, { cwd, env: variables, all: true, reject: false });
      expect.soft([0, 1, 3], `${command}\n${all}`).toContain(exitCode);
      for (const one of shown) expect.soft(squeezed(all), command).toContain(squeezed(one));
    }
  }
});
