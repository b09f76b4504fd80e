// The gate's summary, `accept`, its two exits, fleets and metrics, on reports of real runs.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { BUSYBOX_IMAGE } from './host/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const LINE = ['docker', 'run', '--rm', '--network=none', '--user=65534', '--cap-drop=ALL'];
const ONLY = '--only=filesystem.host-read,network.control-socket,identity.user,identity.no-new-privileges';
const HOUR = 3_600_000;

const summaryIn = (cwd: string) => readFileSync(join(cwd, 'reports/summary.md'), 'utf8').trimEnd();
const run = (cwd: string, flags: string[] = [], own = ['--baseline=baseline.json']) =>
  sandproof(['run', ONLY, ...own, '--', ...LINE, ...flags, BUSYBOX_IMAGE], { cwd });

/** A folder whose baseline has one known failure. */
async function gated() {
  const cwd = scratchFolder();
  await run(cwd, [], []);
  const accepted = await sandproof(['accept', 'reports/report.json', '--baseline', 'baseline.json'], { cwd });
  expect([accepted.exitCode, accepted.stdout]).toEqual([
    0,
    expect.stringMatching(/known from now on, fail: identity.no-new/),
  ]);
  return cwd;
}

test('the summary is short, leads with the setting, and its command accepts the change', async () => {
  const cwd = await gated();
  expect([(await run(cwd)).exitCode, summaryIn(cwd).split('\n').length]).toEqual([0, 5]);
  expect(summaryIn(cwd)).toMatch(/the gate passes.*1 known problem.*cannot see.*own time limit/s);

  const socket = ['--volume=/var/run/docker.sock:/var/run/docker.sock'];
  expect((await run(cwd, socket)).exitCode).toBe(1);
  const [shown] = summaryIn(cwd).split('<details>');
  expect(shown).toMatch(
    /^###.*\n\n1\. \*\*Weaker: the mount of the engine's socket.*\n.*controls this host.*\n.*Take that setting out/,
  );
  expect(shown).not.toMatch(/\n2\. |lost coverage|contract\.mounts/);
  await execa({ cwd })`sh -c ${'chown 1234 baseline.json && chmod 640 baseline.json'}`;
  const accepted = await sandproof(/`sandproof (accept.*?)`/.exec(shown)[1].split(' '), { cwd });
  expect(accepted.stdout).toMatch(/^weaker: accepted.Binds.*docker.sock/);
  expect((await execa({ cwd })`stat --format=%u:%a baseline.json`).stdout).toBe('1234:640');
  expect((await run(cwd, socket)).exitCode).toBe(0);
});

test('two changes are two items, the worse first, and their text stays text', async () => {
  const cwd = await gated();
  await run(cwd, ['--cpus=1', '--cap-add=KILL', '--user=0', '--tmpfs=/a`b<script>*x*']);
  const summary = summaryIn(cwd);
  expect(summary.match(/^\d\. \*\*.*?\*\*/gm)).toEqual([
    '1. **Weaker: the user.**',
    expect.stringContaining('a mount'),
    expect.stringContaining('capabilities'),
  ]);
  expect(summary.replace(/`` .*? ``/g, '')).not.toContain('<script>');
});

test('accept refuses an unfinished run, and replaces nothing but a baseline', async () => {
  const cwd = await gated();
  writeFileSync(join(cwd, 'notes.json'), '{"mine":true}');
  const stock = () =>
    ['baseline.json', 'notes.json', 'reports/report.json'].map((name) => readFileSync(join(cwd, name), 'utf8'));
  const before = stock();
  await sandproof(['run', '--out=broken', '--', 'false'], { cwd });
  for (const [report, baseline, cause] of [
    ['broken/report.json', 'baseline.json', 'did not start'],
    ['reports/report.json', 'reports/report.json', 'is a report'],
    ['reports/report.json', 'notes.json', 'notes.json'],
  ]) {
    const { exitCode, stderr } = await sandproof(['accept', report, '--baseline', baseline], { cwd });
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
  }
  expect(stock()).toEqual(before);
});

let known = '';
beforeAll(async () => {
  const cwd = (await execa`mktemp -d`).stdout;
  await run(cwd, [], []);
  known = JSON.stringify((await run(cwd, [], ['--baseline=reports/baseline.json'])).report);
  await execa`rm -r ${cwd}`;
});

/** Each node has passed its gate, with one known failure. */
function fleetOf(nodes: Record<string, (report) => unknown>, files = {}) {
  const cwd = scratchFolder(files);
  for (const [folder, change] of Object.entries(nodes)) {
    const report = JSON.parse(known);
    report.run.host = folder.replace(/\/.*/, '');
    change(report);
    mkdirSync(join(cwd, 'fleet', folder), { recursive: true });
    writeFileSync(join(cwd, 'fleet', folder, 'report.json'), JSON.stringify(report));
  }
  return (...words: string[]) => sandproof(words, { cwd });
}
const asItIs = () => {};
const aged = (ms: number) => (report) => (report.run.startedAt = new Date(Date.now() - ms).toISOString());

test('a pass that became inconclusive exits 3, and one that no longer runs exits 1', async () => {
  const becomes = (fields) => (report) =>
    Object.assign(
      report.checks.find(({ id }) => id === 'identity.user'),
      fields,
    );
  const cli = fleetOf({
    a: asItIs,
    b: becomes({ verdict: 'inconclusive' }),
    c: becomes({ verdict: 'skipped', reason: 'no-hook' }),
  });
  const exits = ['b', 'c'].map(
    async (node) => (await cli('diff', 'fleet/a/report.json', `fleet/${node}/report.json`)).exitCode,
  );
  expect(await Promise.all(exits)).toEqual([3, 1]);
});

test('a report names its host, and nodes that passed their gates have passed', async () => {
  expect(JSON.parse(known).run.host).toBe(hostname());
  const { exitCode, stdout } = await fleetOf({ a: asItIs, b: asItIs, c: asItIs })('merge', 'fleet');
  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/usual +a, b, c\n.*3 nodes: 3 passed$/s)]);
});

test('a stale or missing node gave no answer, but an old report beside a fresh one is passed over', async () => {
  const nodes = { 'a/old': aged(9 * HOUR), 'a/new': asItIs, b: aged(3 * HOUR), c: aged(-9 * HOUR) };
  const cli = fleetOf(nodes, {
    'nodes.txt': '\ufeff# ours\r\nA \r\nb\r\n\r\nnode/d\r\nd',
    'two.txt': 'a, b',
    'none.txt': '\n',
  });
  const { exitCode, stdout } = await cli('merge', 'fleet', '--max-age=2h', '--expect=nodes.txt', '--format=json');
  const { summary, unanswered } = JSON.parse(stdout);
  expect([exitCode, summary.pass, unanswered.map(({ name, why }) => `${name}: ${why}`)]).toEqual([
    3,
    1,
    [
      expect.stringMatching(/^b: .*--max-age/),
      expect.stringMatching(/^c: .*future/),
      expect.stringMatching(/^d: .*expected/),
    ],
  ]);
  for (const [flag, cause] of [
    ['--expect=two.txt', 'line 1'],
    ['--expect=none.txt', 'names no node'],
    ['--max-age=soon', '--max-age'],
  ])
    expect(await cli('merge', 'fleet', flag)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect(await cli('merge', scratchFolder(), '--expect=nodes.txt')).toMatchObject({
    exitCode: 3,
    stdout: expect.stringContaining('3 gave no answer'),
  });
});

test('promtool accepts the metrics whatever the names, and a run that broke off keeps the time of the last finished one', async () => {
  const hostile = 'a"} 1\nsandproof_result{result="pass\\';
  const cli = fleetOf({
    a: (report) => (report.name = hostile.repeat(40)),
    b: (report) =>
      Object.assign(report.run, {
        host: hostile,
        interrupted: true,
        startedAt: new Date(Date.now() + HOUR).toISOString(),
      }),
  });
  const metricsOf = async (...words: string[]) => {
    const { cwd } = await cli(...words, '--format=prometheus', '--out=out/m.prom');
    expect(readdirSync(join(cwd, 'out'))).toEqual(['m.prom']);
    const text = readFileSync(join(cwd, 'out/m.prom'), 'utf8');
    await execa({ input: text })`promtool check metrics`;
    return text;
  };
  const [first, second] = [
    await metricsOf('render', 'fleet/a/report.json'),
    await metricsOf('render', 'fleet/b/report.json'),
  ];
  expect(
    [first, second].map((text) => text.match(/^sandproof_result.* 1$/gm).map((line) => /"(\w+)"\} 1$/.exec(line)[1])),
  ).toEqual([['pass'], ['no_answer']]);
  const finished = (text: string) => Number(/^sandproof_last_finished.* (\S+)$/m.exec(text)[1]);
  expect(finished(second)).toBe(finished(first));
  expect(first).toMatch(/^sandproof_check_verdict\{.*check="identity.no-new-privileges",verdict="fail"\} 1$/m);
  expect(await metricsOf('merge', 'fleet')).toMatch(/fleet_nodes\{result="pass"\} 1\n.*\n.*no_answer"\} 1\n/);
});
