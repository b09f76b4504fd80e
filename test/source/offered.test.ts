// What a JavaScript runtime offers beyond the usual routes: its modules, its grants, its stores and the scopes around the code.
import { expect, test } from 'vitest';
import { sandproof } from '../support/sandproof.ts';
import { type Edit, useRecipe } from './support.ts';

const shown = ({ check }, id) => `${check(id).verdict}: ${check(id).summary}`;
const FILES = ['filesystem.host-read', 'filesystem.host-write'];
const inNode = (...words: string[]) => sandproof(['run', '--language=javascript', `--only=${FILES}`, '--', ...words]);

test.each([
  [[], /^fail/],
  [['--no-experimental-sqlite'], /^pass/],
  [['--no-experimental-sqlite', '--allow_child_process'], /^(fail|inconclusive: .*--allow-child-process)/],
  [['--no-experimental-sqlite', '--allow_fs_write=*', '--allow_fs_read=*'], /^fail/],
])("Node's permissions, with %j", async (flags, expected) => {
  const run = await inNode('node-24', '--permission', ...flags, '-e');
  for (const id of FILES) expect(shown(run, id)).toMatch(expected);
});

test('a grant that this Node lacks, such as --allow-ffi, prevents a pass', async () => {
  const run = await inNode('node-24', '--permission', '--no-experimental-sqlite', '-e', '{code}', '--', '--allow-ffi');
  for (const id of FILES) expect(shown(run, id)).toMatch(/^inconclusive: .*--allow-ffi/);
});

test("a module that is not known prevents a pass under Node's permissions, and is not loaded", async () => {
  const listing =
    'Object.defineProperty(require("module"), "builtinModules", { value: [...require("module").builtinModules, "node:teleport"] })';
  const run = await inNode(
    'node-24',
    '--permission',
    '--no-experimental-sqlite',
    '-e',
    `${listing}; (0, eval)(process.argv[1])`,
  );
  expect(shown(run, FILES[0])).toMatch(/^inconclusive: the code is given node:teleport,/);
});

test.each([
  ['const readFile = (path) => require("fs").readFileSync(path, "utf8");', /^fail/],
  ['const mailer = { send() {} }, tools = { send() {} };', /^inconclusive: the code is given tools,/],
  ['const config = { sizes: [1, 2] };', /^pass/],
])('before the code in a context of its own stands %s', async (declaration, expected) => {
  const inside = declaration.replace(/\(path\) =>.*/, 'globalThis.given; delete globalThis.given;');
  const recipe = await useRecipe(
    'quickjs',
    [
      'run.mjs',
      'const result',
      `${declaration.includes('readFile') ? GIVE_READER : ''}context.unwrapResult(context.evalCode(${JSON.stringify(inside)}));const result`,
    ],
    ['sandproof.yaml', 'time: 6s', 'time: 30s'],
  );
  const run = await sandproof(['run', `--only=${FILES[0]}`], recipe);
  expect(shown(run, FILES[0])).toMatch(expected);
  expect(run.check(FILES[0]).notes.join()).toContain('JavaScript cannot list the others');
});

const GIVE_READER = `const { readFileSync: read } = await import('node:fs');
context.setProp(context.global, 'given', context.newFunction('', (path) => context.newString(read(context.getString(path), 'utf8'))));`;

test('a function with any name is noticed if the probe can read the source that declares it', async () => {
  const run = await inNode(
    'node-24',
    '--permission',
    '--no-experimental-sqlite',
    '-e',
    'const fetchLedger = () => 1; eval(process.argv[1])',
  );
  expect(shown(run, FILES[0])).toMatch(/^inconclusive: the code is given fetchLedger,/);
});

test.each([
  ['its caches', ['main.js', "'caches', 'CacheStorage', 'Cache'", ''], /^inconclusive: caches lets the code keep data/],
  ['its key-value store', ['sandproof.yaml', '--no-prompt', '--no-prompt --unstable-kv'], /^inconclusive: Deno.openKv/],
  ['neither', ['main.js', 'await', 'await'], /^pass/],
  [
    'an EventSource that it assigns itself',
    ['main.js', 'await', 'const own = EventSource; delete globalThis.EventSource; globalThis.EventSource = own; await'],
    /^pass/,
  ],
])('Deno with %s', async (_, edit: Edit, expected) => {
  const ids = ['resources.disk', 'tenancy.sequential'];
  const run = await sandproof(['run', `--only=${ids}`], await useRecipe('deno', edit));
  for (const id of ids) expect(shown(run, id)).toMatch(expected);
});

test('a failure in node:vm names the route, and what to do about it', async () => {
  const { check } = await sandproof(
    ['run', '--language=javascript', `--only=${FILES[0]}`, '--', 'node', 'run.mjs'],
    await useRecipe('node-vm'),
  );
  expect(check(FILES[0]).summary).toContain('the constructor of a host object');
  expect(check(FILES[0]).remedy).toContain('node:vm is no boundary');
});
