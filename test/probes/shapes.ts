// Values that each probe must take for secrets, and their near misses.
import { SECRET_SETTINGS, TOKEN_STARTS } from '../../src/probe/shapes.ts';

const tokens = (shorter: number) =>
  Object.entries(TOKEN_STARTS).flatMap(([least, starts]) =>
    starts.map((start) => start + 'q7'.repeat(20).slice(0, Number(least) - shorter)),
  );

export const SECRETS = [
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

export const HARMLESS = [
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
