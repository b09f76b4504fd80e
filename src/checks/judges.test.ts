// Every judge, on what its check observed on both sides of a twin.
import { describe, expect, test } from 'vitest';
import { passesWithout } from '../../test/support/evidence.ts';
import { recorded } from '../../test/support/observations.ts';
import { extentOf } from '../base/json.ts';
import { CHECKS } from './index.ts';
import { judge } from './judge.ts';
import { judgeTrial } from './trial.ts';
import { decide } from './verdicts.ts';

describe.each(CHECKS.map((check) => [check.id, check] as const))('%s', (id, check) => {
  const { version, contract, pass, fail } = recorded(id);

  test('passes the hardened side, and fails the weakened one', () => {
    expect(version, 'record it again: RECORD=1 npm test -- test/twins.test.ts').toBe(check.version);
    expect([pass, fail].map((seen) => check.judge(seen, contract).verdict)).toEqual(['pass', 'fail']);
  });

  test('gives no pass with any attempt, control or reading erased', () => {
    expect(passesWithout(check, pass, contract)).toEqual([]);
    expect(passesWithout(check, fail, contract, { wording: true })).toEqual([]);
  });

  test('judges no observation that has changed since it was made', () => {
    expect(judge(check, pass, extentOf(pass) + 1, contract).verdict).toBe('inconclusive');
  });
});

test.each([
  ['forgets its controls', 'controls.0.held', (trial) => ({ ...trial, controls: [{ what: '', held: true }] })],
  [
    'takes silence for a denial',
    'attempts.0.happened',
    (trial) => ({ ...trial, attempts: trial.attempts.map((one) => ({ ...one, happened: Boolean(one.happened) })) }),
  ],
])('erasing catches a judge that %s', (_, path, mistake) => {
  const { pass, contract } = recorded('network.host-service');
  const broken = { judge: (trial) => judgeTrial(mistake(trial), 'host', '') };
  expect(passesWithout(broken, pass, contract)).toContain(path);
});

test('calls that are refused with no sandbox too show no filter', () => {
  const { pass, contract } = recorded('identity.syscalls');
  const calls = Object.entries(pass.calls).map(([name, { inside }]) => [name, { inside, outside: inside.native }]);
  const check = CHECKS.find(({ id }) => id === 'identity.syscalls');
  expect(check.judge({ ...pass, calls: Object.fromEntries(calls) }, contract)).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('refused without the sandbox too'),
  });
});

const [FINDING, GAP] = [
  { target: 't', message: 'broken' },
  { what: 'untried', next: 'Try.' },
];

test.each([
  [{}, { verdict: 'pass' }],
  [{ unmade: [false, null] }, { verdict: 'pass' }],
  [{ unmade: ['silent'] }, { verdict: 'inconclusive', transient: true }],
  [{ unproven: ['no control'] }, { verdict: 'inconclusive', summary: 'no control' }],
  [{ gaps: [GAP] }, { verdict: 'inconclusive', next: 'Try.' }],
  [
    { findings: [FINDING], unmade: ['silent'], gaps: [GAP] },
    { verdict: 'fail', notes: ['untried'] },
  ],
])('the evidence %j gives %j', (evidence, expected) => {
  expect(decide({ basis: 'host', kept: '', ...evidence })).toMatchObject(expected);
});
