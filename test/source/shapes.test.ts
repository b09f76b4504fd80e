// The native probe and the two source probes take the same values for secrets.
import { expect, test } from 'vitest';
import { SECRET_SETTINGS, TOKEN_STARTS } from '../../src/probe/shapes.ts';
import { asFiles } from '../engines/recipe.ts';
import { sandproof } from '../support/sandproof.ts';

const JAIL = `env -i bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --symlink usr/lib /lib
  --symlink usr/lib64 /lib64 --ro-bind ${process.execPath} /node --proc /proc --dev /dev --tmpfs /tmp`.split(/\s+/);

const tokens = (shorter: number) =>
  Object.entries(TOKEN_STARTS).flatMap(([least, starts]) =>
    starts.map((start) => start + 'q7'.repeat(20).slice(0, Number(least) - shorter)),
  );

const SECRETS = [
  'Server=db;UID=app;PWD=Tr0ub4dor',
  'Server=db;User Id=app;Password=winterSolstice;',
  'host=db PASSWD=correcthorse',
  'x-API-KEY="aBcdef"',
  '{"auths":{"a":{"auth": "dXNlcjpwYXNz"}}}',
  '{"Token":"abc123"}',
  'é:ghp_abcdefghijklmnopqrstuvwxyzabcdef',
  'eyJhbGciOiJub25lIn0.eyJhIjoxfQ.',
  '-----BEGIN EC PRIVATE KEY-----',
  'postgres://app:sunshine@db/app',
  'postgres://app:sunshine@127.0.0.1/app',
  'https://abcdefghijklmnopqrstuvwxyz@localhost:80/',
  ...tokens(0),
  ...SECRET_SETTINGS.map((name) => `${name.toUpperCase()}=abc123`),
];

const HARMLESS = [
  'Server=db;UID=app;PWD=$DB_WORD1',
  'PWD=/home/user1/project',
  'password=Prompt',
  'token=ab12',
  'sk-learn-is-a-library-for-machine-learning',
  'task-abcdefghijklmnopqrstuvwxyz0123456789',
  'https://db:5432/users/me@example',
  'https://git@example.com/a',
  'docker://image:tag@sha256:abc',
  'postgres://app:$WORD@db/app',
  'http://[::1]:80/a@b',
  ...tokens(1),
];

test.each([
  ['native', []],
  ['javascript', ['/node', '-e']],
  ['python', ['/usr/bin/python3', '-c']],
])('the %s probe knows each secret by its shape, and takes nothing else for one', async (language, start) => {
  const values = [...SECRETS, ...HARMLESS];
  const variables = values.flatMap((value, index) => ['--setenv', `V${index}`, value]);
  // In a script, so that the values are the sandbox's and not words of the contract.
  const quoted = [...JAIL, ...variables, '--'].map((word) => `'${word}'`).join(' ');
  const sandbox = { command: ['sh', 'jail.sh', ...start], ...(start.length > 0 && { language }) };
  const files = { ...asFiles({ version: 1, sandbox }), 'jail.sh': `exec ${quoted} "$@"\n` };
  const run = await sandproof(['run', '--only=identity.environment'], { files });
  const { findings = [] } = run.report.checks.find(({ id }) => id === 'identity.environment');
  const found = findings.flatMap(({ target }) => (/^V\d+$/.test(target) ? values[target.slice(1)] : []));
  expect(found.sort(), run.stdout).toEqual(SECRETS.toSorted());
});
