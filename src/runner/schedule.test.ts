import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Slots } from '../base/slots.ts';
import { inconclusive } from '../checks/verdicts.ts';
import { step } from '../probe/steps.ts';
import { runChecks, withLoad } from './schedule.ts';

const PASS = { verdict: 'pass', summary: '' };
const MISSING = { verdict: 'inconclusive', summary: '', transient: true };

/** Runs made-up checks on a sandbox that starts nothing. */
async function schedule(
  checks,
  { slots = 4, existing = false, diesAfter = '', waiting = 'in turn', lifted = [] } = {},
) {
  const [log, launches, verdicts] = [[], [], {}];
  const lasting = { died: false, crowding: async () => null, hasDied: async () => lasting.died };
  const run = {
    session: { backend: {}, contract: { sandbox: {} } },
    survey: {
      delivery: { probe: {} },
      inventory: { abilities: { existing } },
      job: { finished: async () => ({ dispose() {} }) },
    },
    setting: {},
    slots: new Slots(slots),
    lasting,
    overlap: { waiting, lifted },
    starting: [],
    random: () => 0,
    sandbox: () => ({ run: async (steps) => launches.push(steps.map(({ name }) => name).join()) }),
  };
  const made = Object.entries(checks).map(([id, { asks, judgements = [], ...needs }]) => ({
    id,
    harm: {},
    needs: { launches: asks ? 'shared' : 1, ...needs },
    async observe({ shared }) {
      log.push(`+${id}`);
      await (asks ? shared.ask([asks]) : sleep(needs.waitsOut ? 200 : 5));
      log.push(`-${id}`);
      lasting.died ||= id === diesAfter;
      return {};
    },
    judge: () => judgements.shift() ?? PASS,
  }));
  const finished = ({ id }, { judgement }) => Object.assign(verdicts, { [id]: judgement.verdict });
  await runChecks(run, made, { redact: (value) => value, started() {}, finished }, new AbortController().signal);
  return { order: log.join(' '), launches, verdicts };
}

test.each([
  ['checks overlap, and long ones start first', { a: {}, b: { seconds: 2 } }, {}, '+b +a -b -a'],
  ['the concurrency holds', { a: {}, b: {} }, { slots: 1 }, '+a -a +b -b'],
  ['an exclusive check runs last, and alone', { a: { exclusive: true }, b: {} }, {}, '+b -b +a -a'],
  [
    'unless the reason for that does not hold',
    { a: { exclusive: 'unless limited', seconds: 2 }, b: {}, c: { exclusive: 'unless unwrapped', waitsOut: true } },
    { lifted: ['unless limited'], waiting: 'uncounted' },
    '+a +b -a -b +c -c',
  ],
  ['a check that waits keeps its slot', { a: { waitsOut: true, seconds: 6 }, b: {} }, { slots: 1 }, '+a -a +b -b'],
  [
    'or needs none',
    { a: { waitsOut: true }, b: {}, c: { exclusive: true } },
    { slots: 1, waiting: 'uncounted' },
    '+a +b -b -a +c -c',
  ],
  [
    'or lets exclusive checks run too, which are tried again alone',
    { a: { waitsOut: true }, c: { exclusive: true, judgements: [MISSING] } },
    { waiting: 'throughout' },
    '+a +c -c -a +c -c',
  ],
  ['missing evidence is sought once more', { a: { judgements: [MISSING, MISSING] } }, {}, '+a -a +a -a'],
  ['a verdict is never tried again', { a: { judgements: [{ ...PASS, verdict: 'fail' }] } }, {}, '+a -a'],
  [
    'what may end a lasting sandbox comes last',
    { a: { exclusive: true, exhausts: 'memory' }, b: { exclusive: true } },
    { existing: true },
    '+b -b +a -a',
  ],
])('%s', async (_, checks, setting, order) => {
  expect((await schedule(checks, setting)).order).toBe(order);
});

test('shared checks ride on one launch, with the urgent steps first', async () => {
  const { launches } = await schedule({ a: { asks: step.self() }, b: { asks: step.dial([], 1, false) } });
  expect(launches).toEqual(['dial,self']);
});

test('nothing passes once a lasting sandbox has died', async () => {
  const { verdicts } = await schedule({ a: {}, b: {}, c: {} }, { slots: 1, diesAfter: 'b' });
  expect(verdicts).toEqual({ a: 'pass', b: 'inconclusive', c: 'inconclusive' });
});

test('a quieter machine is advised only under a load that was measured', () => {
  const silent = inconclusive('the probe did not answer');
  expect(withLoad(silent, 3, 2).next).not.toContain('quieter');
  expect(withLoad(silent, 12, 2).next).toBe('The load was 12.0 on 2 cores, so run it again on a quieter machine.');
});
