// Our tables of flags against the real clients.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { COMPOSE_FLAGS, COMPOSE_JOB_FLAGS, EXEC_FLAGS, RUN_FLAGS } from '../../src/backends/engine/flags.ts';

test.each([
  ['docker run', RUN_FLAGS, 50],
  ['docker exec', EXEC_FLAGS, 5],
  ['podman run', RUN_FLAGS, 50],
  ['podman exec', EXEC_FLAGS, 5],
  ['docker-compose', COMPOSE_FLAGS, 5],
  ['docker-compose run', COMPOSE_JOB_FLAGS, 15],
  ['docker-compose exec', COMPOSE_JOB_FLAGS, 5],
])('the table agrees with the help of %s', (called, table, least) => {
  const [program, ...words] = called.split(' ');
  const help = execFileSync(program, [...words, '--help'], { encoding: 'utf8' });
  const flags = [...help.matchAll(/^ {2}(?:-(\w), | {4})--([\w-]+)( \S)?/gm)];
  expect(flags.length).toBeGreaterThan(least);
  for (const [, letter, name, value] of flags) {
    expect([name, table.takesValue(name)]).toEqual([name, value !== undefined]);
    if (letter) expect(table.short[letter]).toBe(name);
  }
});
