import { readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { beforeEach, expect, test } from 'vitest';
import type { Report } from '../report/types.ts';
import { describeChecks } from '../runner/describe.ts';
import { poisoned, richReport } from './html/sample.test-data.ts';
import { renderSarif } from './sarif.ts';

const descriptions = describeChecks();
const logOf = (shown, options = {}) => JSON.parse(renderSarif(shown, { descriptions, ...options }));
const runOf = (shown, options = {}) => logOf(shown, options).runs[0];
const fingerprints = (shown) => runOf(shown).results.map((one) => one.partialFingerprints.primaryLocationLineHash);

let report: Report;

beforeEach(async () => {
  report = await richReport();
});

const variants = () => [
  report,
  poisoned(report),
  { ...report, sandbox: { ...report.sandbox, started: false, problem: 'no such image' } },
  { ...report, drift: undefined, checks: report.checks.filter(({ verdict }) => verdict === 'pass') },
];

test('each finding and each reason for drift is an error, an open question is a warning, and a pass is nothing', () => {
  expect(runOf(report).results.map(({ ruleId, level }) => `${level} ${ruleId}`)).toEqual([
    'error resources.inodes',
    'error resources.inodes',
    'warning network.metadata',
    'error drift',
    'error drift',
  ]);
  const [, , unstarted, passing] = variants().map((variant) => runOf(variant));
  expect(unstarted.results[0].message.text).toBe('the sandbox did not start: no such image');
  expect(unstarted.invocations).toEqual([{ executionSuccessful: false }]);
  expect(passing.results).toEqual([]);
});

test('every result has what GitHub requires', () => {
  for (const variant of variants()) {
    const { version, $schema, runs } = logOf(variant);
    expect([version, typeof $schema, runs.length]).toEqual(['2.1.0', 'string', 1]);
    const [{ tool, results }] = runs;
    for (const { ruleId, ruleIndex, message, locations } of results) {
      const rule = tool.driver.rules[ruleIndex];
      expect(rule.id).toBe(ruleId);
      expect(rule.shortDescription.text).toMatch(/^.{1,1024}$/);
      expect(rule.fullDescription.text).toMatch(/^.{1,1024}$/);
      expect(rule.help.text).toMatch(/\S/);
      expect(message.text).toMatch(/\S/);
      expect(locations).toMatchObject([
        { physicalLocation: { artifactLocation: { uri: 'sandproof.yaml' }, region: { startLine: 1 } } },
      ]);
    }
    expect(new Set(fingerprints(variant)).size).toBe(results.length);
  }
});

test("help comes from the check, and the location is the contract's", () => {
  const { tool, results } = runOf(report, { contractFile: 'deploy/my sandbox#1.yaml' });
  const { method, remedy, remedies } = descriptions.find(({ id }) => id === 'resources.inodes');
  for (const text of [method, remedy, remedies.docker]) expect(tool.driver.rules[0].help.text).toContain(text);
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe('deploy/my%20sandbox%231.yaml');
});

test('a fingerprint follows the sandbox, the check and the key, and nothing that varies', () => {
  const before = fingerprints(report);
  const { findings } = report.checks.find(({ verdict }) => verdict === 'fail');
  findings[0].message = 'created 1,201 files';
  report.run.id = 'another';
  report.configuration.fingerprint = 'sha256:another';
  expect(fingerprints(report)).toEqual(before);
  findings[0].key = '/var';
  expect(fingerprints(report).filter((one) => !before.includes(one))).toHaveLength(1);
  expect(fingerprints({ ...report, name: 'another' }).filter((one) => before.includes(one))).toEqual([]);
});

test('hostile text makes no link, no placeholder and no control character', () => {
  const { results, tool } = runOf(poisoned(report));
  expect(results[0].message.text).toContain('\\[a\\](b) {{0}}');
  expect(results[0].message.text).not.toMatch(/[^\P{Cc}\n]|[\p{Cf}\p{Cs}]/u);
  expect(tool.driver.rules[0].help.markdown).not.toMatch(/[<>]|[^\\]\[/);
});

// The schema is OASIS's, and is not part of this project: SARIF_SCHEMA=FILE npm test.
test.skipIf(!process.env.SARIF_SCHEMA)('the log fits the OASIS schema', () => {
  // Its draft-04 header is all that a later draft would read differently.
  const { $schema: _draft, id: _id, ...schema } = JSON.parse(readFileSync(process.env.SARIF_SCHEMA, 'utf8'));
  const formats = {
    uri: (text) => URL.canParse(text),
    'uri-reference': /^[\w\-.~:/?#[\]@!$&'()*+,;=%]*$/,
    'date-time': true,
  };
  const validate = new Ajv({ strict: false, unicodeRegExp: false, formats }).compile(schema);
  for (const variant of variants()) {
    validate(logOf(variant, { contractFile: 'my sandbox.yaml' }));
    expect(validate.errors).toBeNull();
  }
  const broken = logOf(report);
  broken.runs[0].results[0].level = 'fatal';
  expect(validate(broken)).toBe(false);
});
