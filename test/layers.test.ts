// Checks know no backend, and judges and formats do no I/O.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { packageFile } from '../src/package.ts';
import { ioDuring } from './support/purity.ts';

const SOURCE = packageFile('src');

function sourcesIn(folder: string) {
  const names = readdirSync(join(SOURCE, folder), { recursive: true }).map(String);
  const files = names.filter((name) => name.endsWith('.ts') && !/\.test(-data)?\.ts$/.test(name));
  expect(files.length).toBeGreaterThan(10);
  return files.map((name) => ({ name: join(folder, name), text: readFileSync(join(SOURCE, folder, name), 'utf8') }));
}

function importsOf(folder: string, forbidden: RegExp) {
  return sourcesIn(folder).flatMap(({ name, text }) =>
    ts
      .preProcessFile(text)
      .importedFiles.map(({ fileName }) => fileName)
      .map((path) => (path.startsWith('.') ? relative(SOURCE, join(SOURCE, dirname(name), path)) : path))
      .filter((path) => forbidden.test(path))
      .map((path) => `${name} imports ${path}`),
  );
}

test('checks import the interface of backends, and no backend', () => {
  expect(importsOf('checks', /^backends\/backend\.ts$/)).not.toEqual([]);
  expect(importsOf('checks', /^backends\/(?!backend\.ts$|exit\.ts$)|^dockerode/)).toEqual([]);
});

test('no check asks which backend it runs on', () => {
  const naming =
    /['"`](docker|podman|gvisor|runsc|bubblewrap|kubernetes|qemu|microvm|wasix?|wasmer|firejail|srt)['"`]/i;
  const guilty = sourcesIn('checks').filter(({ text }) => naming.test(text) || /\bbackend\.(kind|runtime)/.test(text));
  expect(guilty.map(({ name }) => name)).toEqual([]);
});

test('formats import nothing that does I/O', () => {
  const io =
    /^node:(fs|child_process|net|dgram|https?|os|process)|^(execa|undici|dockerode)|^(backends|witnesses|cli)\//;
  expect(importsOf('formats', io)).toEqual([]);
});

// The recipes' tests put every judge and format under this.
test('I/O is noticed', () => {
  expect(ioDuring(() => readFileSync(packageFile('package.json')))).toContain('fs.readFileSync');
  expect(ioDuring(() => Date.now())).toEqual(['Date.now']);
  expect(ioDuring(() => JSON.parse('[]'))).toEqual([]);
});
