// Stored reports that someone has damaged, through everything that opens one.
import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import * as library from 'sandproof';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { poisoned, richReport } from '../../src/formats/html/sample.test-data.ts';
import { inconsistenciesIn } from '../../src/workflows/replay/consistency.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { effort, expectInert, HOSTILE, unlessRefused } from './support.ts';

const TERMINAL = { color: false, width: 80 };
const stored = (name: string) => JSON.parse(readFileSync(packageFile(name), 'utf8'));
const [example, baseline] = ['report', 'baseline'].map((name) => stored(`reports/example/${name}.json`));
const rich = await richReport();

const pathsIn = (value, path: string[] = []): string[][] =>
  typeof value === 'object' && value !== null
    ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])])
    : [];

const text = fc.constantFrom(HOSTILE, '', '__proto__', 'constructor', 'toString', '\ud800', '/', '{', 'w'.repeat(5000));
const number = fc.constantFrom(0, -1, 0.5, 1e308, -1e308, 2 ** 53);
const anything = fc.oneof(text, number, fc.constantFrom(null, [], {}, [null], [[]], { toString: 1 }), fc.jsonValue());

/** Most edits keep a value's type, since the schema stops the others at the door. */
function damaged(original) {
  // By kind of place, so that a long list does not get most of the edits.
  const places = new Map<string, string[][]>();
  for (const path of pathsIn(original)) {
    const kind = path
      .slice(0, 5)
      .join('.')
      .replace(/\d+/g, '')
      .replace(/observation.*/, '');
    places.set(kind, [...(places.get(kind) ?? []), path]);
  }
  const path = fc.tuple(fc.constantFrom(...places.values()), fc.nat()).map(([all, at]) => all[at % all.length]);
  const how = fc.constantFrom('alike', 'alike', 'alike', 'other', 'remove', 'add');
  return fc.array(fc.record({ path, how, text, number, anything }), { minLength: 1, maxLength: 3 });
}

function apply(original, edits) {
  const copy = structuredClone(original);
  for (const { path, how, text, number, anything } of structuredClone(edits)) {
    const holder = path.slice(0, -1).reduce((inner, key) => inner?.[key], copy);
    if (typeof holder !== 'object' || holder === null) continue;
    const old = holder[path.at(-1)];
    const alike = Array.isArray(old) ? [] : { string: text, number, boolean: !old }[typeof old];
    const value = how === 'alike' ? (alike ?? anything) : anything;
    if (how === 'remove') delete holder[path.at(-1)];
    else
      Object.defineProperty(holder, how === 'add' ? text : path.at(-1), {
        value,
        enumerable: true,
        configurable: true,
      });
  }
  return JSON.stringify(copy);
}

async function useEverywhere(report, original) {
  const drift = await unlessRefused(() => library.compare(original, report));
  await unlessRefused(() => library.compare(report, original));
  const fleet = library.mergeReports([report, original].map((one, at) => ({ name: one.name + at, report: one })));
  const comparison = library.compareReports([report, original]);
  const shown = { ...report, drift: report.drift ?? drift ?? undefined };
  const markup = [
    library.renderMarkdown(shown),
    library.renderJunit(shown),
    library.renderHtml(shown),
    library.renderFleetMarkdown(fleet),
    library.renderComparisonMarkdown(comparison),
    library.renderComparisonHtml(comparison),
  ].join('\n');
  const sarif = library.renderSarif(shown, { descriptions: [] });
  const terminal = [
    library.renderTerminal(shown, TERMINAL),
    library.renderFleet(fleet, TERMINAL),
    library.renderComparison(comparison, TERMINAL),
  ];
  expectInert([markup, sarif, ...terminal].join('\n'));
  expect(markup.replace(/^(`{3,})text\n[\s\S]*?\n\1$/gm, '').match(/.{0,80}<img/)).toBeNull();
  expect(JSON.parse(sarif).version).toBe('2.1.0');
  await unlessRefused(() => library.rejudge(report));
  inconsistenciesIn(report);
}

test.each([
  ['a real report', example, 40],
  ['a report with drift and timelines', rich, 150],
])('%s is refused or used, however it is damaged', { timeout: 600_000 }, async (_, original, runs) => {
  let opened = 0;
  const property = fc.asyncProperty(damaged(original), async (edits) => {
    const report = await unlessRefused(() => library.parseReport(JSON.parse(apply(original, edits)), 'report.json'));
    if (!report) return;
    opened++;
    await useEverywhere(report, original);
  });
  await fc.assert(property, { ...effort(runs), endOnFailure: true });
  expect(opened).toBeGreaterThan(runs / 10);
});

test('so is a baseline', { timeout: 600_000 }, async () => {
  const [file, report] = [`${scratchFolder()}/baseline.json`, library.parseReport(example, 'report.json')];
  const property = fc.asyncProperty(damaged(baseline), async (edits) => {
    writeFileSync(file, apply(baseline, edits));
    const drift = await unlessRefused(() => library.compare(library.readComparable(file), report));
    if (drift) expectInert(library.renderTerminal({ ...report, drift }, TERMINAL));
  });
  await fc.assert(property, { ...effort(100), endOnFailure: true });
});

test('every text of a report stays text, also beside other reports', () => useEverywhere(poisoned(rich), rich));

test.each([
  'merge --format json a.json b.json',
  'compare --format json a.json b.json',
  'diff --format json a.json b.json',
  'replay --offline b.json',
])('%s prints nothing that commands a terminal or a runner', async (line) => {
  const other = structuredClone(example);
  other.name = other.run.node = other.configuration.observed.note = HOSTILE;
  Object.assign(other.checks[0], { verdict: 'fail', summary: HOSTILE });
  const files = { 'a.json': JSON.stringify(example), 'b.json': JSON.stringify(other) };
  const { stdout, stderr } = await sandproof(line.split(' '), { files });
  expect(stdout).toContain('stop-commands');
  expectInert(stdout + stderr);
  if (line.includes('--format')) expect(JSON.stringify(JSON.parse(stdout))).toContain(JSON.stringify(HOSTILE));
});
