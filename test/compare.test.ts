import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { poisoned } from '../src/formats/html/sample.test-data.ts';
import { sampleReport } from '../src/formats/sample.test-data.ts';
import { compareReports } from '../src/workflows/comparison/compare-reports.ts';
import { renderComparison } from '../src/workflows/comparison/comparison.ts';
import { renderComparisonMarkdown } from '../src/workflows/comparison/comparison-markdown.ts';
import { renderComparisonHtml } from '../src/workflows/comparison/html.ts';
import { launchBrowser, NO_BROWSER } from './support/browser.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const PLAIN = { color: false, width: 120 };
const docker = { ...(await sampleReport()), name: 'Docker' };

function variant(name: string, edit: (report) => unknown = () => undefined) {
  const report = structuredClone({ ...docker, name });
  edit(report);
  return report;
}

const result = (report, id: string) => report.checks.find((check) => check.id === id);

const gvisor = variant('gVisor', (report) => {
  Object.assign(report.sandbox, { startupMs: 640, command: ['other'], notices: ['the host cannot be seen'] });
  Object.assign(result(report, 'resources.inodes'), { verdict: 'pass', summary: 'stopped at 998' });
  report.checks = report.checks.filter(({ id }) => id !== 'filesystem.host-read');
  report.assumptions.push({ promise: 'identity', remains: 'the sentry' });
});

test('the terminal shows checks by backend, start-up, reasons and assumptions', () => {
  const text = renderComparison(compareReports([docker, gvisor]), PLAIN);
  for (const line of [
    /^ +Docker +gVisor$/m,
    /^Start-up +310 ms +640 ms$/m,
    /^filesystem.host-read +pass +skip 1$/m,
    /^network.metadata +\? 2 +\? 2$/m,
    /^resources.inodes +FAIL 3 +pass$/m,
    /skip 1 +the report does not have this check/,
    /\? 2 +there is a route to 169.254.169.254/,
    /Selected in no run\n +resources.cpu/,
    /gVisor: the host cannot be seen/,
    /filesystem: kernel, runtime and exporter correctness\n/,
    /identity: the sentry \(gVisor\)/,
    /8 checks in 2 reports; 1 passes in one and fails in another/,
  ]) {
    expect(text).toMatch(line);
  }
  expect(text).not.toContain('contracts differ');
});

test('every cell but a pass has a reason, also where the report gives none', () => {
  const silent = variant('silent', (report) => Object.assign(result(report, 'network.metadata'), { summary: ' ' }));
  const { rows, reasons } = compareReports([docker, gvisor, silent]);
  const cells = rows.flatMap((row) => row.cells).filter(({ verdict }) => verdict !== 'pass');
  expect(cells.length).toBe(15);
  for (const { verdict, reason } of cells)
    expect(reasons[reason - 1]).toEqual({ verdict, text: expect.stringMatching(/\w/) });
});

test('every format says when the contracts differ, and when a sandbox did not start', () => {
  const other = variant('other', (report) => {
    report.configuration.declared.contract.limits.processes = 64;
    Object.assign(report.sandbox, { started: false, startupMs: null, problem: 'no such image' });
  });
  for (const render of [renderComparison, renderComparisonMarkdown, renderComparisonHtml]) {
    const text = render(compareReports([docker, other]), PLAIN);
    expect(text).toMatch(/The contracts differ[\s\S]*From Docker to other: limits.processes: none -(>|&gt;) 64/);
    expect(text).toContain('other: the sandbox did not start: no such image');
  }
});

test('columns get distinct names, and those that do not fit go to a further table', () => {
  const podman = variant('Docker', (report) => Object.assign(report.sandbox, { runtime: 'podman' }));
  const comparison = compareReports([docker, podman, docker, gvisor, gvisor]);
  expect(comparison.columns.map(({ name }) => name).join()).toBe(
    'Docker (docker),Docker (podman),Docker (docker) (2),gVisor,gVisor (2)',
  );
  const lines = renderComparison(comparison, { color: false, width: 80 }).split('\n');
  expect(lines.filter((line) => line.startsWith('Start-up')).length).toBe(2);
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

test('hostile text stays text on a terminal and in Markdown', () => {
  const comparison = compareReports([poisoned(docker), gvisor]);
  for (const text of [renderComparison(comparison, PLAIN), renderComparisonMarkdown(comparison)]) {
    expect([...text].filter((character) => '\x1b\u202e'.includes(character))).toEqual([]);
    expect(text).not.toMatch(/^\s*::error/m);
  }
  expect(renderComparisonMarkdown(comparison)).not.toMatch(/<(script|img)|[^\\]\[a\]/);
});

test.skipIf(NO_BROWSER)(
  'in a browser each number leads to its reason, nothing is fetched or run, and a phone does not overflow',
  async () => {
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const html = renderComparisonHtml(compareReports([docker, gvisor, poisoned(docker)]));
    const url = pathToFileURL(join(scratchFolder({ 'page.html': html }), 'page.html')).href;
    const page = await browser.newPage({ viewport: { width: 375, height: 700 } });
    const noise = [];
    page.on('console', (message) => noise.push(message.text()));
    page.on('request', (request) => request.url() === url || noise.push(request.url()));
    await page.goto(url);
    await page.locator('tr.split td.fail a').click();
    expect(await page.locator(':target').innerText()).toContain('created 1,200 files in /dev/shm');
    expect(await page.locator('script, img').count()).toBe(0);
    expect(await page.$eval('html', (root) => root.scrollWidth - root.clientWidth)).toBe(0);
    expect(noise).toEqual([]);
  },
);

test('compare judges nothing, and refuses what is no report', async () => {
  const cwd = scratchFolder({ 'a.json': JSON.stringify(docker), 'b.json': JSON.stringify(gvisor), 'c.txt': '[]' });
  const [good, bad] = await Promise.all([
    sandproof(['compare', 'b.json', '.', '--format', 'markdown'], { cwd }),
    sandproof(['compare', 'a.json', 'c.txt'], { cwd }),
  ]);
  expect(good.stdout).toContain('| Check | gVisor | Docker |');
  expect([good.exitCode, bad.exitCode]).toEqual([0, 2]);
  expect(bad.stderr).toContain('c.txt is not a sandproof report');
});

test("the manual's table has no path of this machine, and like reasons become one", async () => {
  const cwd = scratchFolder();
  for (const [name, run] of Object.entries({ Podman: '0123abcd', bubblewrap: '4567cdef' })) {
    const summary = `read ${packageFile('secret')} and /tmp/sandproof-${run}/input-${run}0000/a`;
    const report = variant(name, (copy) => Object.assign(result(copy, 'resources.inodes'), { summary }));
    writeFileSync(join(cwd, `${name}.json`), JSON.stringify(report));
  }
  await execa(process.execPath, [packageFile('scripts/table.mjs'), '--no-run', '--reports', '.', '--out', 'table.md'], {
    cwd,
  });
  const text = readFileSync(join(cwd, 'table.md'), 'utf8');
  expect(text).toContain('| Check | bubblewrap | Podman |');
  expect(text).toContain('| resources.inodes | FAIL 2 | FAIL 2 |');
  expect(text).toContain('\n2. read {checkout}/secret and {temporary}/input/a\n');
});
