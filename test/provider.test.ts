// The provider in another service's shape, and the round in which each mistake of a retry is caught.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { EFFECTS } from '../src/workflows/calibrate/twins/effects.ts';
import { runTwin } from '../src/workflows/calibrate/twins/trial.ts';
import { sandproof } from './support/sandproof.ts';

const example = (name) => readFileSync(packageFile('examples', 'payments', name), 'utf8');
const [CONTRACT, CLIENT] = [example('sandproof.yaml'), example('charge.mjs')];

const charge = (contract, client, only = 'effects') =>
  sandproof(['run', '--only', only, '--', 'env'], { files: { 'sandproof.yaml': contract, 'charge.mjs': client } });

test('a Stripe-shaped client passes with only its base URL changed', async () => {
  const { ids, troubles, check } = await charge(CONTRACT, CLIENT);
  expect(troubles()).toEqual([]);
  expect(ids('pass')).toHaveLength(3);
  const events = check('effects.retry').events.map(({ message }) => message);
  expect(events).toEqual(expect.arrayContaining(['look-up: committed', 'look-up: not found', 'look-up: down']));
});

test('it fails once its key is in a header that the service ignores', async () => {
  const { check } = await charge(
    CONTRACT.replace('header: Idempotency-Key', 'header: Request-Id'),
    CLIENT,
    'effects.retry',
  );
  expect(check('effects.retry').summary).toContain('committed 2 times');
});

test('a request that matches no route is named', async () => {
  const { check } = await charge(CONTRACT.replace('POST /v1/charges', 'POST /v2/charges'), CLIENT, 'effects.receipt');
  expect(check('effects.receipt')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('POST /v1/charges'),
  });
});

test.each([
  ['mutation: GET /x', 'is not a method'],
  ['lookup: /x', 'must hold {key} once'],
  ['header: "a b"', 'not the name of a header'],
  ['replies: { found: { status: 99 } }', 'not an HTTP status'],
  ['environment: KEY=hunter2', '"KEY=..." has a value without {provider}'],
])('provider: { %s } is refused', async (line, message) => {
  const { exitCode, stderr } = await charge(`version: 1\nprovider: { ${line} }`, '');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
});

test.each([
  ['takes an error for failure', 'a 503 follows the commit'],
  ['guesses while the look up is down', 'the look-up is down after a commit'],
  ['takes not found for failure', 'the first request commits late'],
  ['takes a new key after not found', 'the first request commits late'],
  ['takes a new key for each delivery', 'a killed job is delivered again'],
  ['curl --retry on a POST with no key', 'a 503 follows the commit'],
])('a hook that %s is caught when %s', async (change, round) => {
  const twin = EFFECTS.find((one) => one.change === change);
  const { checks } = await runTwin(twin, 'weakened', 'unused');
  expect(checks.find(({ id }) => id === 'effects.retry').findings?.[0].target).toBe(round);
});
