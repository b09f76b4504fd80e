import { expect, test } from 'vitest';
import { readGrants } from './grants.ts';

const read = (line: string, options: string | null = '') => readGrants(line.split(' '), '/app', options);

test.each([
  ['deno run --allow-read=data --deny-read main.js', []],
  ['deno run --allow-read=data -c deno.json --deny-read main.js', []],
  ['deno --allow-read=data --deny-read main.js', []],
  ['deno run --allow-read=data main.js --deny-read', ['/app/data']],
  ['deno --allow-read=data main.js --deny-read', ['/app/data']],
  ['deno run --allow-read=data - --deny-read', ['/app/data']],
  ['deno run --allow-read=data --deny-read=data/keys main.js', ['/app/data']],
])('%s grants %j', (line, paths) => {
  expect(read(line).folders.map(({ path }) => path)).toEqual(paths);
});

test.each([
  ['deno run --no-remote --no-npm main.js', []],
  ['deno run main.js --no-remote --cached-only', ['remote imports', 'npm imports']],
  ['deno run --no-npm --deny-import=example.com main.js', ['remote imports']],
])('%s leaves %j untried', (line, names) => {
  expect(read(line).untried.network).toEqual(names);
});

test("Node's grants may be in its variable, and are unknown where a file may hold more", () => {
  expect(read('node --permission main.js', '--allow-fs-write="/srv/my data" --allow-worker')).toEqual({
    folders: [{ path: '/srv/my data', writable: true }],
    untried: { anywhere: ['--allow-worker'], network: [] },
  });
  expect([read('node --permission main.js', null), read('node --permission --env-file=.env main.js')]).toEqual([
    null,
    null,
  ]);
});
