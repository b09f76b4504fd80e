// The published schemas, and frozen files of version 1 that every later sandproof must open.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { isMap } from '../src/base/json.ts';
import { packageFile } from '../src/base/package.ts';
import { readStored } from '../src/base/read-json.ts';
import { contractSchema } from '../src/contract/schema.ts';
import { parseReport, readReport } from '../src/report/read.ts';
import { readComparable } from '../src/report/read-baseline.ts';
import { reportSchema } from '../src/report/schema/report.ts';
import { statementSchema } from '../src/report/schema/statement.ts';
import { waiversSchema } from '../src/report/schema/waivers.ts';
import { loadWithChecks } from '../src/runner/load.ts';
import { compare } from '../src/workflows/drift/compare.ts';
import { rejudge } from '../src/workflows/replay/rejudge.ts';
import { enclose, payloadOf, readEnvelope } from '../src/workflows/signoff/envelope.ts';
import { readTrustedKey } from '../src/workflows/signoff/keys.ts';
import { statementIn } from '../src/workflows/signoff/statement.ts';
import { verify } from '../src/workflows/signoff/verify.ts';
import { readWaivers } from '../src/workflows/signoff/waivers/read.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const sample = (name) => packageFile('test/samples/v1', name);
const text = (name) => readFileSync(sample(name), 'utf8');
const saved = (content, name = 'file.json') => join(scratchFolder({ [name]: content }), name);
const statement = payloadOf(readEnvelope(sample('report.signoff.json'))).toString();

test.each([
  ['report', reportSchema, JSON.stringify(readReport(sample('report.json')))],
  ['sign-off', statementSchema, JSON.stringify(statementIn(enclose(statement), 'envelope'))],
  ['waivers', waiversSchema, JSON.stringify({ version: 2, waivers: readWaivers(sample('waivers.yaml')) })],
  ['contract', contractSchema, text('sandproof.yaml')],
])('the published %s schema is current (vitest -u rewrites it), and fits its sample', async (name, schema, content) => {
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot(`../schemas/${name}.schema.json`);
  const validate = new Ajv({ allowUnionTypes: true }).compile(schema);
  expect([validate(parse(content)), validate({})]).toEqual([true, false]);
});

test('the frozen sign-off verifies, with the frozen waivers in it', () => {
  const keys = ['platform-team.pub', 'security-team.pub'].map((name) => readTrustedKey(sample(name)));
  const { refusals, signed } = verify(sample('report.json'), { keys, partial: true, signers: 2, approved: true });
  expect(refusals).toEqual([]);
  expect(signed.predicate.waivers).toEqual(readWaivers(sample('waivers.yaml')));
  expect(readWaivers(saved(JSON.stringify(parse(text('waivers.yaml')))))).toEqual(signed.predicate.waivers);
});

test('each sample of 0397a94 opens, and its sign-off verifies', async () => {
  const later = (name) => packageFile('test/samples/0397a94', name);
  const keys = ['platform-team.pub', 'security-team.pub'].map((name) => readTrustedKey(later(name)));
  const { refusals, signed } = verify(later('report.json'), { keys, partial: true, signers: 2, approved: true });
  expect([refusals, signed.predicate.waivers]).toEqual([[], readWaivers(later('waivers.yaml'))]);
  const drift = compare(readComparable(later('baseline.json')), readReport(later('report.json')));
  expect(drift).toMatchObject({ settings: [], verdicts: [], reasons: [] });
  expect((await loadWithChecks(later('sandproof.yaml'), [], scratchFolder())).loaded.contract).toMatchObject({
    jobs: { write: ['sh', '-c', 'echo 1 >/tmp/result'] },
  });
  const files = Object.fromEntries(
    ['run-job.sh', 'sandproof.yaml'].map((name) => [name, readFileSync(later(name), 'utf8')]),
  );
  for (const args of [
    ['drill', later('drill.yaml')],
    ['replay', '--offline', later('drill-report.json')],
  ])
    expect((await sandproof(args, { files })).exitCode).toBe(0);
});

test.each(['test/samples/v1/report.json', 'test/samples/0397a94/report.json', 'reports/example/report.json'])(
  '%s is judged as it was',
  async (name) => {
    const again = await rejudge(readReport(packageFile(name)));
    expect(again.filter(({ state }) => state === 'disagrees')).toEqual([]);
    expect(again.filter(({ state }) => state === 'agrees')).not.toEqual([]);
  },
);

test('the frozen contract gives promises their owners', async () => {
  const { loaded } = await loadWithChecks(sample('sandproof.yaml'), [], scratchFolder());
  expect(loaded.contract.owners).toEqual({
    filesystem: { owner: 'platform-team', response: null },
    resources: { owner: 'platform-team', response: 'Stop the rollout.' },
  });
});

test.each([
  [{ netwrok: 'platform-team' }, 'did you mean network?'],
  [{ network: { response: 'Stop.' } }, 'name its owner'],
])('owners: %j is refused', async (owners, message) => {
  await expect(loadWithChecks({ version: 1, owners }, [], scratchFolder())).rejects.toThrow(message);
});

test('a file from a newer version says to upgrade', () => {
  const newer = /version 3, .*and this \w+ reads version 2; upgrade/;
  expect(() => parseReport({ schemaVersion: 3 }, 'report.json')).toThrow(newer);
  expect(() => readWaivers(saved('version: 3', 'waivers.yaml'))).toThrow(newer);
  expect(() => statementIn(enclose(statement.replace('sign-off:v1', 'sign-off:v3')), 'envelope')).toThrow(newer);
});

test('a report opens with a byte-order mark, CRLF or UTF-16', () => {
  const windows = `\ufeff${text('report.json').replaceAll('\n', '\r\n')}`;
  for (const bytes of [windows, Buffer.from(windows, 'utf16le'), Buffer.from(windows, 'utf16le').swap16()]) {
    expect(readReport(saved(bytes))).toEqual(readReport(sample('report.json')));
  }
});

test.each([
  ['it is empty', ''],
  ['ends too early', text('report.json').slice(0, 500)],
  ['nested more than 100 levels', '['.repeat(100_000)],
  ['more than 2,000,000 values', `[${'0,'.repeat(2_000_000)}0]`],
  ['line 2 has the marker of a merge conflict', '{\n<<<<<<< HEAD\n"a": 1\n=======\n}'],
  ['line 1 has the fence of a Markdown code block', '```json\n{}\n```'],
  ['line 1 has a comment', '// ours\n{}'],
  ['line 2 has a comma after the last entry', '{\r\n  "a": 1,\r\n}'],
  ['run.startedAt must be a time in UTC', text('report.json').replace(/("startedAt": "[^"]+)Z/, '$1+01:00')],
  ['not UTF-8 or UTF-16', Buffer.from([0x7b, 0xff, 0x7d])],
  ['no schemaVersion', '[]'],
  ['checks[0].verdict: expected one of', text('report.json').replace('"verdict": "', '"verdict": "x')],
  ['twice', text('report.json').replace('"id": "network.dns"', '"id": "network.udp"')],
])('a bad report: %s', (message, content) => {
  expect(() => readReport(saved(content))).toThrow(message);
});

test('a baseline is the same after a formatter has reordered, escaped or packed it', () => {
  const file = packageFile('test/samples/baseline-1.json');
  const baseline = readComparable(file);
  const reversed = (_, value) => (isMap(value) ? Object.fromEntries(Object.entries(value).reverse()) : value);
  for (const form of [
    JSON.stringify(baseline),
    JSON.stringify(baseline, reversed, '\t'),
    JSON.stringify(baseline, null, 4).replaceAll('/', '\\/').replaceAll('": ', '":  ').replaceAll('\n', '\r\n'),
  ]) {
    expect(compare(readComparable(saved(form)), baseline)).toMatchObject({ settings: [], verdicts: [], reasons: [] });
  }
});

test('past its bounds a file is refused within a small heap', async () => {
  const aliases = Array.from({ length: 30 }, (_, n) => `a${n + 1}: &a${n + 1} { <<: [*a${n}, *a${n}], k${n}: *a${n} }`);
  const files = {
    'aliases.yaml': `a0: &a0 { k: v }\n${aliases.join('\n')}`,
    'many.json': `[${'{},'.repeat(10_000_000)}0]`,
  };
  const options = { cwd: scratchFolder(files), env: { NODE_OPTIONS: '--max-old-space-size=128' } };
  const refused = await Promise.all([
    sandproof(['run', '-c', 'aliases.yaml'], options),
    sandproof(['render', 'many.json'], options),
  ]);
  for (const { exitCode, stderr } of refused)
    expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/more than [\d,]+ (values|levels)/)]);
});

test('a missing file, a folder and an endless device are named', () => {
  expect(() => readStored(sample('gone.json'), 'baseline')).toThrow(/the baseline .*gone.json: no such file/);
  expect(() => readStored(scratchFolder(), 'report')).toThrow('this is a folder');
  expect(() => readStored('/dev/zero', 'report')).toThrow('larger than 32 MiB');
});

test('a mistake in the waivers is shown with its line', () => {
  const path = saved(text('waivers.yaml').replace('approver', 'aprover'), 'waivers.yaml');
  expect(() => readWaivers(path)).toThrow(/approver is missing\n.*waivers.yaml:7:5: .*unknown key "aprover"/);
});
