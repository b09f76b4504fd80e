import { execaSync } from 'execa';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { binaryPath } from './probe.ts';
import { createPlan, digest, planWords } from './protocol.ts';
import { step } from './steps.ts';
import { Transcript, textOf } from './transcript.ts';

const [version, missing, listing] = [step.read('/proc/version'), step.read('/no such, file=%;é'), step.interfaces()];
const plan = createPlan('0123456789ab', [version, missing, listing], 5000);
const output = execaSync(binaryPath('probe'), planWords(plan)).stdout;
const lines = output.split('\n');

function heard(...chunks: string[]) {
  const transcript = new Transcript(plan);
  const read = transcript.reader();
  for (const chunk of chunks) read(Buffer.from(chunk, 'latin1'));
  return transcript;
}

const whole = heard(output);

test('the digest is FNV-1a', () => {
  expect(['', 'a', 'foobar'].map((text) => digest(Buffer.from(text)))).toEqual([
    'cbf29ce484222325',
    'af63dc4c8601ec8c',
    '85944171f73967e8',
  ]);
});

test("the real probe's replies are read, with errno names", () => {
  expect(textOf(whole.of(version))).toMatch(/^Linux version /);
  expect(whole.outcome(missing)).toBe('ENOENT');
  expect(whole.of(listing).rows).toContainEqual({ name: 'lo', address: '127.0.0.1', prefix: '8', loopback: '1' });
  expect(whole.complete).toBe(true);
});

test('a plan needs no quoting, and an echo of it is no answer', () => {
  expect(planWords(plan).join(' ')).toMatch(/^[\w ./:,%+-]+$/);
  expect(heard(planWords(plan).join(' ')).answered).toBe(false);
});

test("another launch's replies are no answer", () => {
  expect(heard(execaSync(binaryPath('probe'), planWords({ ...plan, nonce: '0'.repeat(16) })).stdout).answered).toBe(
    false,
  );
});

test('the reply to another step is no answer', () => {
  const other = execaSync(binaryPath('probe'), planWords({ ...plan, steps: [missing, version] })).stdout;
  expect([version, missing].map((one) => heard(other).of(one))).toEqual([null, null]);
  expect(heard(other).reached(missing)).toBe(false);
});

test('a probe that contradicts itself has answered nothing', () => {
  const random = step.random();
  const twice = createPlan('0123456789ab', [random], 5000);
  const transcript = new Transcript(twice);
  for (const _ of [1, 2]) transcript.reader()(Buffer.from(execaSync(binaryPath('probe'), planWords(twice)).stdout));
  expect([transcript.answered, transcript.of(random)]).toEqual([false, null]);
});

test('however the output is cut, repeated, damaged or padded, a reply is whole or absent', () => {
  const damaged = fc.tuple(fc.constantFrom(...lines), fc.nat(200), fc.nat(3), fc.string({ maxLength: 3 }));
  const piece = fc.oneof(
    fc.constantFrom(...lines),
    fc.string(),
    damaged.map(([line, at, cut, text]) => line.slice(0, at) + text + line.slice(at + cut)),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30 }), fc.nat(500), (pieces, split) => {
      const text = pieces.join('\n');
      const transcript = heard(text.slice(0, split), text.slice(split));
      for (const one of plan.steps) {
        const reply = transcript.of(one);
        if (reply) expect(reply).toEqual(whole.of(one));
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('an endless line is not kept', () => {
  const transcript = heard(...Array(200).fill('x'.repeat(65_536)), output);
  expect(transcript.complete).toBe(true);
  expect(transcript.noise.length).toBeLessThanOrEqual(4096);
});

test('other output is cut between words', () => {
  expect(heard(`${'.'.repeat(4088)}\nsaw a-long-word`).noise).toMatch(/\.\nsaw$/);
});

test('a probe ends by itself', () => {
  expect(
    execaSync(binaryPath('probe'), planWords(createPlan('0123456789ab', [step.stubborn(), step.hold(60_000)], 100)), {
      reject: false,
    }).exitCode,
  ).toBe(113);
});
