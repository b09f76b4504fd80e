import { parse } from 'junit2json';
import { expect, test } from 'vitest';
import { poisoned, richReport } from './html/sample.test-data.ts';
import { renderJunit } from './junit.ts';

const casesOf = ({ testsuite }) => testsuite.flatMap(({ testcase }) => testcase);

test('a public parser reads the verdicts and the drift, and the totals add up', async () => {
  const parsed = await parse(renderJunit(await richReport()));
  const having = (outcome) => casesOf(parsed).flatMap((one) => (one[outcome] ? one.name : []));
  expect(parsed).toMatchObject({ tests: 10, failures: 2, errors: 1, skipped: 4 });
  expect(casesOf(parsed)).toHaveLength(10);
  expect(having('failure')).toEqual(['resources.inodes', 'drift']);
  expect(having('error')).toEqual(['network.metadata']);
  expect(having('skipped')).toHaveLength(4);
  expect(casesOf(parsed).at(-1).failure[0].inner).toMatch(/now fails\n.*is weaker[\s\S]*none -> private \(weaker\)/);
});

test('drift that passes the gate is a passing case', async () => {
  const report = await richReport();
  report.drift.reasons = [];
  const parsed = await parse(renderJunit(report));
  expect(parsed).toMatchObject({ tests: 10, failures: 1 });
  expect(casesOf(parsed).at(-1)['system-out'][0]).toContain('already in the baseline: network.metadata');
});

test('hostile text is read back as text', async () => {
  const cases = casesOf(await parse(renderJunit(poisoned(await richReport()))));
  expect(cases).toHaveLength(10);
  expect(cases.at(-1).failure[0].message).toContain('<script>alert(1)</script>');
});
