// The shape of src/: one-way layers, checks and formats without I/O, and engines known to their backends alone.
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { CHECKS } from '../src/checks/index.ts';
import { PROMISES } from '../src/contract/names.ts';
import { ioDuring } from './support/purity.ts';

const SOURCE = packageFile('src');

/** Each may import those before it. */
const LAYERS =
  'base contract report settings probe host backends session checks remedies formats runner workflows cli'.split(' ');

const SOURCES = readdirSync(SOURCE, { recursive: true })
  .map(String)
  .filter((name) => name.endsWith('.ts') && !/\.test(-data)?\.ts$/.test(name))
  .map((name) => ({ name, text: readFileSync(join(SOURCE, name), 'utf8') }));

const within = (place: RegExp) => {
  const found = SOURCES.filter(({ name }) => place.test(name));
  expect(found).not.toEqual([]);
  return found;
};

/** Static, dynamic and type-only ones. A relative path is given from src/. */
const importsOf = ({ name, text }) =>
  ts.preProcessFile(text).importedFiles.map(({ fileName: path }) => ({
    path: path.startsWith('.') ? relative(SOURCE, join(SOURCE, dirname(name), path)) : path,
    isLocal: path.startsWith('.'),
    typesOnly: !new RegExp(`^import (?!type )[^;]*'${path}';|import\\('${path}'\\)`, 'm').test(text),
  }));

const offences = (sources, isForbidden) =>
  sources.flatMap((source) =>
    importsOf(source).flatMap((one) => (isForbidden(one, source.name) ? `${source.name} imports ${one.path}` : [])),
  );

const rankOf = (path: string) => (path === 'index.ts' ? LAYERS.length : LAYERS.indexOf(path.split('/')[0]));
const goesUp = ({ path, isLocal }, from) => isLocal && (rankOf(path) < 0 || rankOf(path) > rankOf(from));

const IO = /^(node:)?(fs|child_process|net|tls|dns|dgram|https?|http2|os|process|cluster)\b|^(execa|undici|dockerode)/;

test('src/ has the fourteen layers, and none imports a later one or anything outside src/', () => {
  expect(readdirSync(SOURCE).sort()).toEqual([...LAYERS, 'index.ts'].sort());
  expect(offences(SOURCES, goesUp)).toEqual([]);
});

test.each([
  "import type { Check } from '../checks/check.ts';",
  "export { run } from '../workflows/run.ts';",
  "await import('../cli/main.ts');",
  "type A = import('../session/job.ts').Job;",
  "import '../../fixtures/reference/launch.ts';",
])('an upward import is noticed: %s', (text) => {
  expect(offences([{ name: 'host/new.ts', text }], goesUp)).toHaveLength(1);
});

/** The files that lead back to themselves. */
function inCircles(sources) {
  const imports = new Map(sources.map((source) => [source.name, importsOf(source).map(({ path }) => path)]));
  return [...imports.keys()].filter((name) => {
    const reached = new Set(imports.get(name));
    for (const one of reached) for (const next of imports.get(one) ?? []) reached.add(next);
    return reached.has(name);
  });
}

test('no files import each other in a circle, even for types', () => {
  expect(inCircles(SOURCES)).toEqual([]);
  const importing = (name, other) => ({ name: `${name}.ts`, text: `import type { A } from './${other}.ts';` });
  const files = [importing('a', 'b'), importing('b', 'c'), importing('c', 'a'), importing('d', 'a')];
  expect(inCircles(files)).toEqual(['a.ts', 'b.ts', 'c.ts']);
});

test('checks and formats import nothing that does I/O', () => {
  const doesIo = ({ path, typesOnly }) => IO.test(path) || (/^(host|backends)\//.test(path) && !typesOnly);
  expect(offences(within(/^(checks|formats)\//), doesIo)).toEqual([]);
  for (const text of ["import { isIP } from 'node:net';", "import { spawn } from '../host/spawn.ts';"])
    expect(offences([{ name: 'checks/new.ts', text }], doesIo)).toHaveLength(1);
});

test("a promise's folder holds its checks, and nothing else", () => {
  const names = within(new RegExp(`^checks/(${PROMISES.join('|')})/`)).map(({ name }) => name);
  expect(names.sort()).toEqual(CHECKS.map(({ id }) => `checks/${id.replace('.', '/')}.ts`).sort());
});

test('no check, and nothing that cleans up or replays, names an engine', () => {
  const naming =
    /['"`](docker|podman|engine|gvisor|runsc|bubblewrap|kubernetes|qemu|microvm|wasix?|wasmer|firejail|srt)['"`]/i;
  const neutral = within(/^(checks\/|host\/(journal|sweep)|workflows\/(clean|replay))/);
  expect(neutral.filter(({ text }) => naming.test(text)).map(({ name }) => name)).toEqual([]);
  expect(offences(neutral, ({ path }) => /^backends\/\w+\//.test(path))).toEqual([]);
});

test('a check can reach at most 60 members of its context, its sandboxes and its jobs', () => {
  const [{ text }] = within(/^checks\/views\.ts$/);
  const table = text.slice(text.indexOf('interface Views'), text.indexOf('export type View'));
  const views = new Map(
    [...table.matchAll(/^ {2}(\w+):\s+['`]([^'`]*)/gm)].map(([, name, words]) => [name, words.split(/\s+/)]),
  );
  const reaches = within(new RegExp(`^checks/(${PROMISES.join('|')})/`)).map(({ name, text }) => {
    const [, named] = /default defineCheck<(.*?)>\s*\(\s*\{/s.exec(text);
    expect(named, name).not.toMatch(/\bView\b/);
    const uses = [...named.matchAll(/'(\w+)'/g)].map(([, view]) => view);
    return [name, new Set(['always', ...uses].flatMap((view) => views.get(view) ?? [])).size];
  });
  expect(reaches.filter(([, members]) => members > 60)).toEqual([]);
  expect(new Set([...views.values()].flat()).size).toBeGreaterThan(100);
});

test('no check goes round its views, and no remedy reads a command line', () => {
  const isWhole = ({ path }) => /^(session\/(job|sandbox|host)|checks\/context)\.ts$/.test(path);
  expect(offences(within(/^checks\/(?!views|context)/), isWhole)).toEqual([]);
  expect(offences(within(/^remedies\//), ({ path }) => /^backends\/\w+\//.test(path))).toEqual([]);
});

// The recipes' tests put every judge and format under this.
test('I/O is noticed', () => {
  expect(ioDuring(() => readFileSync(packageFile('package.json')))).toContain('fs.readFileSync');
  expect(ioDuring(() => Date.now())).toEqual(['Date.now']);
  expect(ioDuring(() => JSON.parse('[]'))).toEqual([]);
});
