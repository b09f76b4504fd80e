import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { fingerprintOf } from '../src/report/fingerprint.ts';
import { readReport } from '../src/report/read.ts';
import { renderFleet } from '../src/workflows/fleet/fleet.ts';
import { renderFleetMarkdown } from '../src/workflows/fleet/fleet-markdown.ts';
import { fleetExitCode, mergeReports } from '../src/workflows/fleet/merge.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const STORED = readReport(packageFile('test/samples/v1/report.json'));
const PLAIN = { color: false, width: 200 };
const CHECK = STORED.checks.find(({ verdict }) => verdict === 'pass').id;

function node(name: string, ...edits: ((report) => unknown)[]) {
  const report = structuredClone({ ...STORED, checks: STORED.checks.filter(({ verdict }) => verdict === 'pass') });
  report.run.node = name;
  for (const edit of [pids(64), ...edits]) edit(report);
  Object.assign(report.configuration, fingerprintOf(report.configuration));
  return { name, report };
}

const pids = (processes: number) => (report) => Object.assign(report.configuration.observed, { cgroup: { processes } });
const kernel = (name: string) => (report) => Object.assign(report.configuration.host, { kernel: name });
const gives = (verdict: string) => (report) => Object.assign(report.checks[0], { verdict, summary: 'what was seen' });
const interrupted = (report) => Object.assign(report.run, { interrupted: true });
const unstarted = (report) => Object.assign(report.sandbox, { started: false, problem: 'no such image' });
const order = (...members) => mergeReports(members).groups.map(({ nodes }) => nodes.join());

test('the odd node comes first, with the setting and the verdict in which it differs', () => {
  const fleet = mergeReports([node('n10'), node('n3', pids(4096), gives('fail')), node('n2')]);
  expect(fleet.groups.map(({ nodes }) => nodes)).toEqual([['n3'], ['n2', 'n10']]);
  const text = renderFleet(fleet, PLAIN);
  expect(text).toMatch(/^ODD +n3\n/);
  expect(text).toMatch(/weaker +observed.cgroup.processes: 64 -> 4096/);
  expect(text).toContain(`${CHECK}: pass -> fail: what was seen`);
  expect(text).toContain('3 nodes: 2 passed, 1 failed; 1 is odd');
  expect(renderFleetMarkdown(fleet)).toMatch(/## Odd: n3[^#]+\| weaker \| observed.cgroup.processes \|[^#]+## Usual/);
});

test('of two nodes, the one that did worse or is weaker is odd, in either order', () => {
  for (const edit of [gives('fail'), gives('inconclusive'), pids(4096)]) {
    expect(order(node('a', edit), node('b'))).toEqual(['a', 'b']);
    expect(order(node('a'), node('b', edit))).toEqual(['b', 'a']);
  }
  expect(renderFleet(mergeReports([node('a'), node('b', pids(65))]), PLAIN)).toContain('No group is the largest');
});

test('a node with the usual fingerprint and another verdict stands out', () => {
  const fleet = mergeReports([node('a'), node('b', gives('fail')), node('c')]);
  expect(fleet.groups[0]).toMatchObject({ nodes: ['b'], odd: { sameFingerprint: true, settings: [] } });
  expect(renderFleet(fleet, PLAIN)).toContain("the usual nodes' fingerprint, but not their verdicts");
});

test.each([
  ['is like the others', node('x'), 0, 3],
  ['has another kernel', node('x', kernel('9.9')), 0, 3],
  ['has a weaker limit', node('x', pids(4096)), 1, 3],
  ['fails a check', node('x', gives('fail')), 1, 2],
  ['leaves a check open', node('x', gives('inconclusive')), 3, 2],
  ['skips a check', node('x', gives('skipped')), 3, 3],
  ['measured nothing', node('x', (report) => report.checks.splice(0)), 3, 2],
  ['did not start', node('x', unstarted), 3, 2],
  ['was interrupted', node('x', interrupted), 3, 2],
  ['was interrupted after a failure', node('x', interrupted, gives('fail')), 1, 2],
  ['sent no report', { name: 'x', problem: 'it is not ready' }, 3, 2],
])('with a third node that %s', (_, third, exitCode, passing) => {
  const fleet = mergeReports([node('a'), node('b'), third]);
  expect([fleetExitCode(fleet), fleet.summary.pass, fleet.summary.nodes]).toEqual([exitCode, passing, 3]);
});

test('no node is no answer, and one name twice is two nodes', () => {
  expect(fleetExitCode(mergeReports([]))).toBe(3);
  expect(order(node('a'), node('a'), node('a (2)'), node('a'))).toEqual(['a,a (2),a (2) (2),a (3)']);
});

test('names and reasons stay text', () => {
  const hostile = '\x1b[2J<img src=x>|[a](b)\n::error::x';
  const fleet = mergeReports([node('a'), node(hostile, kernel(hostile)), { name: hostile, problem: hostile }]);
  expect(renderFleet(fleet, PLAIN)).not.toContain('\x1b');
  expect(renderFleet(fleet, PLAIN)).not.toMatch(/^\s*::error/m);
  expect(renderFleetMarkdown(fleet)).not.toMatch(/<img|[^\\]\[a|^::/m);
});

test('each report is looked at as often among 1,000 as among 100, even if all differ', () => {
  const { report } = node('a', (copy) => copy.checks.splice(1));
  Object.assign(report.configuration, { declared: {}, observed: {} });
  const readsOfEach = (count: number) => {
    let reads = 0;
    const counted = (value: object) =>
      new Proxy(value, {
        get(target, key) {
          reads++;
          return target[key];
        },
      });
    const members = Array.from({ length: count }, (_, index) => ({
      name: 'node',
      report: counted({ ...report, configuration: counted({ ...report.configuration, fingerprint: `${index}` }) }),
    }));
    expect(mergeReports(members as never).groups).toHaveLength(count);
    return reads / count;
  };
  expect(readsOfEach(1000)).toBe(readsOfEach(100));
});

test('merge reads files and folders, and counts what it cannot read as no answer', async () => {
  const cwd = scratchFolder();
  const files = {
    'fleet/a/report.json': JSON.stringify(node('alpha').report),
    'fleet/a/baseline.json': '{}',
    'fleet/a/baseline.new.json': '{}',
    'fleet/b.json': JSON.stringify(node('').report),
    'fleet/c/report.json': '{"schemaVersion": 1, "na',
    'fleet/logs/kubelet.log': '',
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), text);
  }
  mkdirSync(join(cwd, 'fleet/d'));
  symlinkSync('..', join(cwd, 'fleet/a/loop'));
  const [all, good, none, over] = await Promise.all(
    [
      ['fleet', 'fleet/b.json', 'gone.json', '--format', 'json'],
      ['fleet/a/report.json', 'fleet/b.json', '--format', 'markdown', '--out', 'fleet.md'],
      ['gone.json'],
      ['fleet', '--out', 'fleet/b.json'],
    ].map((args) => sandproof(['merge', ...args], { cwd })),
  );
  const { groups, unanswered } = JSON.parse(all.stdout);
  expect(groups.map(({ nodes }) => nodes)).toEqual([['alpha', 'fleet/b.json']]);
  expect(unanswered.map(({ name }) => name)).toEqual(['fleet/c/report.json', 'fleet/d/report.json', 'gone.json']);
  expect(unanswered[0].why).toContain('it ends too early');
  expect(readFileSync(join(cwd, 'fleet.md'), 'utf8')).toContain('**2 nodes: 2 passed**');
  expect([all, good, none, over].map(({ exitCode }) => exitCode)).toEqual([3, 0, 2, 2]);
  expect(none.stderr).toContain('gone.json: no such file');
});

test('a group that failed says so, also where it is the usual one', () => {
  expect(renderFleet(mergeReports([node('a', gives('fail'))]), PLAIN)).toMatch(/^usual +a\n.*FAILED/);
  expect(renderFleet(mergeReports([node('a')]), PLAIN)).not.toContain('FAILED');
});
