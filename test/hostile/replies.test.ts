// Replies with valid checksums, which anything that sees the probe's command line can write.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { uncovered } from '../../src/base/mount-table.ts';
import { createPlan, digest, stepWord } from '../../src/probe/protocol.ts';
import { step } from '../../src/probe/steps.ts';
import { MOST_FIELDS, MOST_LINES, MOST_REPLY_BYTES, Transcript } from '../../src/probe/transcript.ts';
import { MOST_MOUNTS, mountsIn } from '../../src/session/inventory/readings.ts';
import { effort } from './support.ts';

const asked = step.mounts();
const plan = createPlan('0123456789ab', [asked], 1000);
const key = plan.nonce + digest(Buffer.from(stepWord(asked)));

function signed(sequence: number, kind: string, fields: string) {
  const line = `@sp:${plan.tag}:${sequence}:1:${kind}:${fields}`;
  return `${line}:${digest(Buffer.from(key + line))};\n`;
}

function answer(rows: number, fields: (row: number) => string, padding = '') {
  const transcript = new Transcript(plan);
  const read = transcript.reader();
  for (let row = 0; row < rows; row++) read(Buffer.from(signed(row, 'r', fields(row)) + padding));
  read(Buffer.from(signed(rows, 'e', `rows=${rows}`)));
  return transcript;
}

test('a reply has as many rows as it says, and only text in its fields', () => {
  const name = fc.constantFrom('rows', 'error', '__proto__', 'constructor', '');
  const value = fc.constantFrom('0', '1', '2', '-1', '1e0', '9'.repeat(30), '', '%', '%00%FF', 'a=b');
  const fields = fc.array(fc.tuple(name, value), { maxLength: 2 }).map((all) => all.map((one) => one.join('=')).join());
  const lines = fc.array(fc.tuple(fc.nat(5), fc.constantFrom('r', 'e', 'x'), fields), { maxLength: 4 });
  const property = fc.property(lines, (all) => {
    const transcript = new Transcript(plan);
    transcript.reader()(Buffer.from(all.map((line) => signed(...line)).join('')));
    const reply = transcript.of(asked);
    if (!reply) return;
    expect(reply.fields.rows ?? '0').toBe(String(reply.rows.length));
    for (const one of [reply.fields, ...reply.rows]) expect(Object.values(one).join('')).toBeTypeOf('string');
  });
  fc.assert(property, effort(2000));
});

const MANY = Array.from({ length: 500 }, () => 'a').join();

test.each([
  ['lines', MOST_LINES, ''],
  ['bytes', MOST_REPLY_BYTES / 3800, 'a'.repeat(3800)],
  ['fields', MOST_FIELDS / 500 + 1, MANY],
])('a launch with too many %s has answered nothing', (_, rows, fields) => {
  expect(answer(100, () => fields).of(asked).rows).toHaveLength(100);
  const transcript = answer(Math.ceil(rows), () => fields);
  expect([transcript.answered, transcript.of(asked), transcript.progress(asked)]).toEqual([false, null, []]);
});

test('a reply does not keep the output around it in memory', () => {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const used = () => {
    collect();
    return process.memoryUsage().heapUsed;
  };
  const before = used();
  const transcript = answer(1000, (row) => `a-rather-long-name-${row}=and-a-rather-long-value`, 'x'.repeat(65_536));
  expect(used() - before).toBeLessThan(8 * 2 ** 20);
  expect(transcript.of(asked).rows).toHaveLength(1000);
});

const listing = (lines: string[]) => mountsIn({ error: null, fields: {}, rows: lines.map((line) => ({ line })) });
const mount = (id: number, parent: number, point: string) => `${id} ${parent} 0:1 / ${point} rw - tmpfs none rw`;

test.each([
  ['side by side', (id: number) => mount(id + 1, 0, `/${id}`)],
  ['in a ring', (id: number) => mount(id, (id + 1) % MOST_MOUNTS, `/${id}`)],
])('mounts %s are sorted out quickly, and too many are no list', (_, line) => {
  const lines = Array.from({ length: MOST_MOUNTS + 1 }, (_, id) => line(id));
  expect(listing(lines)).toBeNull();
  const started = process.cpuUsage();
  expect(uncovered(listing(lines.slice(0, -1)))).toHaveLength(MOST_MOUNTS);
  expect(process.cpuUsage(started).user).toBeLessThan(3e6);
});

test.each(['/a/../etc', '/etc\\000/a'])('a mount at %s, which no kernel lists, spoils the list', (point) => {
  expect(listing([mount(1, 0, '/'), mount(2, 1, '/a..b')])).toHaveLength(2);
  expect(listing([mount(1, 0, '/'), mount(2, 1, point)])).toBeNull();
});
