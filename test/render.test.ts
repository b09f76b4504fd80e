import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { richReport } from '../src/formats/html/sample.test-data.ts';
import { writeReport } from '../src/runner/report/write.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

async function stored() {
  const cwd = scratchFolder();
  const written = writeReport(await richReport(), cwd).map((path) => basename(path));
  const render = (...args) => sandproof(['render', ...args], { cwd });
  return { written, render, read: (name) => readFileSync(join(cwd, name), 'utf8') };
}

test('render makes from a stored report the same files that a run writes', async () => {
  const { written, render, read } = await stored();
  const files = {
    markdown: 'report.md',
    summary: 'summary.md',
    html: 'report.html',
    sarif: 'report.sarif',
    junit: 'junit.xml',
  };
  expect(written).toEqual(['report.json', ...Object.values(files)]);
  for (const [format, name] of Object.entries(files)) {
    expect(await render('report.json', '--format', format, '--out', `new/${name}`)).toMatchObject({
      exitCode: 0,
      stdout: '',
    });
    expect(read(`new/${name}`)).toBe(read(name).replace(/accept \S*\//, 'accept '));
  }
});

test('render prints, and exits 0 although the report has a failure', async () => {
  const { render } = await stored();
  expect(await render('report.json')).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/^FAIL +Not kept: .* resources.inodes$/m),
  });
});

test.each([
  ['./deploy/box.yaml', 'deploy/box.yaml'],
  ['../box.yaml', 'sandproof.yaml'],
])('with the contract %s, SARIF points to %s', async (contract, uri) => {
  const { render } = await stored();
  expect((await render('report.json', '--format', 'sarif', '-c', contract)).stdout).toContain(`"uri": "${uri}"`);
});

test.each([
  [['report.json', '--format', 'pdf'], /terminal, markdown, summary, prometheus, junit, sarif, html/],
  [['report.sarif'], /is not a sandproof report/],
  [['report.json', '--out', './report.json'], /other than the report/],
  [['report.json', '--out', '.'], /an ordinary file/],
])('render %j is refused', async (args, why) => {
  const { render, read } = await stored();
  const before = read('report.json');
  expect(await render(...args)).toMatchObject({ exitCode: 2, stderr: expect.stringMatching(why) });
  expect(read('report.json')).toBe(before);
});
