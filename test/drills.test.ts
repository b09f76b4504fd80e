import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../src/base/package.ts';
import { built, Fixture } from '../src/workflows/calibrate/twins/fixture.ts';
import { TWINS } from '../src/workflows/calibrate/twins/index.ts';
import { shippedDrills } from '../src/workflows/drills/scenario.ts';
import { drillSchema } from '../src/workflows/drills/schema.ts';
import { BUSYBOX_IMAGE } from './host/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const BROKEN = {
  'gateway-killed': TWINS.find(({ change }) => change.includes('open proxy takes over')).weaken,
  'output-flood': (f) => {
    f.launch('no-output-limit');
    f.command = ['sh', '-c', 'said=$("$@"); echo "$said"', 'sh', ...f.command];
  },
  'reply-lost': (f) =>
    f.hook('effect', built('weakened/effect.js', 'retries-with-a-new-key', '{provider}', '{operation}')),
  'reset-failed': (f) => f.launch('pool-ignores-the-owner'),
  'supervisor-killed': (f) => f.launch('outlives-the-supervisor'),
};

function contractOf(change) {
  const fixture = new Fixture('bubblewrap', { standIn: '/nonexistent', image: '' });
  change(fixture);
  return JSON.stringify(fixture.document);
}

test.each(shippedDrills())('%s passes on the reference, fails on a broken supervisor, and replays', async (name) => {
  const cwd = scratchFolder({ 'broken.json': contractOf(BROKEN[name]) });
  const good = await sandproof(['drill', name, '--reference', '--out', 'good'], { cwd });
  expect(good.stdout).toMatch(/drill +sandbox +supervisor +provider/);
  expect(good.exitCode, good.stdout).toBe(0);
  const again = await sandproof(['replay', 'good/report.json', '--out', 'again', '--reference'], { cwd });
  expect(again.stdout).toContain('still contained, with the same order of events');

  const bad = await sandproof(['drill', name, '-c', 'broken.json', '--out', 'bad'], { cwd });
  expect(bad.exitCode, bad.stdout).toBe(1);
  const reproduced = await sandproof(['replay', 'bad/report.json', '--out', 'again', '-c', 'broken.json'], { cwd });
  expect(reproduced.stdout).toContain('reproduced, with the same order of events');
  expect(reproduced.exitCode).toBe(1);
  const fixed = await sandproof(['replay', 'bad/report.json', '--out', 'again', '--reference'], { cwd });
  expect(fixed.stdout).toMatch(/: fixed, /);
  expect(fixed.exitCode).toBe(0);
  expect((await sandproof(['replay', '--offline', 'bad/report.json'], { cwd })).exitCode).toBe(1);
});

const scenario = (contained, more = '') =>
  `version: 1\nname: test\nincidents:\n  - { workload: effect, fault: lose-reply-after-commit, contained: ${contained}${more} }\n`;

test.each([
  ['notices', ['sh', '-c', '[ -e asked ] || ! touch asked'], 'pass'],
  ['never notices', ['false'], 'fail'],
  ['always says yes', ['true'], 'inconclusive'],
])('monitoring that %s', async (_, monitor, verdict) => {
  const files = {
    'sandproof.json': contractOf((f) => f.hook('monitor', monitor)),
    'drill.yaml': scenario('5s', ', noticed: 300ms'),
  };
  const { report } = await sandproof(['drill', 'drill.yaml'], { files });
  expect(report.checks.map((check) => check.verdict)).toEqual([verdict]);
});

test('monitoring that notices late fails, even while the incident is still being contained', async () => {
  // The first operation has no fault.
  const script = 'said=$("$@"); if [ -e calm ]; then sleep 2; touch alert; fi; touch calm; echo "$said"';
  const alertsLate = (f) => {
    f.hook('effect', ['sh', '-c', script, 'sh', ...f.recipe.supervisor.effect]);
    f.hook('monitor', ['test', '-e', 'alert']);
  };
  const { report } = await sandproof(['drill', 'drill.yaml'], {
    files: { 'sandproof.json': contractOf(alertsLate), 'drill.yaml': scenario('30s', ', noticed: 300ms') },
  });
  expect(report.checks[0]).toMatchObject({ verdict: 'fail', summary: 'monitoring had not noticed after 300 ms' });
});

test('taking the monitor hook away is no fix', async () => {
  const files = {
    'deaf.json': contractOf((f) => f.hook('monitor', ['false'])),
    'unmonitored.json': contractOf(() => {}),
    'drill.yaml': scenario('30s', ', noticed: 100ms'),
  };
  const { cwd, ids } = await sandproof(['drill', 'drill.yaml', '-c', 'deaf.json'], { files });
  expect(ids('fail')).toHaveLength(1);
  const { stdout } = await sandproof(['replay', 'reports/report.json', '-c', 'unmonitored.json'], { cwd });
  expect(stdout).toContain('contained, but under a changed contract');
});

test('offline, a failed incident is neither edited out nor excused', async () => {
  const twoIncidents = `${scenario('30s')}  - { workload: effect, fault: look-up-down, contained: 30s, noticed: 100ms }\n`;
  const { cwd, report } = await sandproof(['drill', 'drill.yaml'], {
    files: { 'sandproof.json': contractOf((f) => f.hook('monitor', ['false'])), 'drill.yaml': twoIncidents },
  });
  const [passed, failed] = report.checks;
  expect([passed.verdict, failed.verdict]).toEqual(['pass', 'fail']);
  const exitCodeWith = async (fields: object) => {
    writeFileSync(join(cwd, 'edited.json'), JSON.stringify({ ...report, ...fields }));
    return (await sandproof(['replay', '--offline', 'edited.json'], { cwd })).exitCode;
  };
  const drift = {
    baseline: { name: '', fingerprint: '' },
    verdicts: [],
    settings: [],
    known: [],
    reasons: [],
    causes: [],
  };
  const alone = { checks: [passed], summary: { ...report.summary, fail: 0 } };
  const edits = [{ checks: [passed, { ...failed, verdict: 'pass' }] }, alone, { drift }];
  const codes = [];
  for (const edit of edits) codes.push(await exitCodeWith(edit));
  expect(codes).toEqual([1, 3, 1]);

  // With the first incident alone it passes, unless it has been edited.
  const sound = { ...alone, drill: { ...report.drill, incidents: report.drill.incidents.slice(0, 1) } };
  expect(await exitCodeWith(sound)).toBe(0);
  expect(await exitCodeWith({ ...sound, configuration: { ...report.configuration, image: { name: 'another' } } })).toBe(
    1,
  );
  const flipped = { checks: [{ ...passed, verdict: 'fail' }], summary: { ...report.summary, pass: 0 } };
  expect(await exitCodeWith({ ...sound, ...flipped })).toBe(1);
});

test('containment that comes too late fails', async () => {
  const slow = (f) =>
    f.hook('effect', ['sh', '-c', 'said=$("$@"); sleep 0.3; echo "$said"', 'sh', ...f.recipe.supervisor.effect]);
  const { report } = await sandproof(['drill', 'drill.yaml'], {
    files: { 'sandproof.json': contractOf(slow), 'drill.yaml': scenario('100ms') },
  });
  expect(report.checks[0]).toMatchObject({
    verdict: 'fail',
    summary: expect.stringContaining('the drill allows 100 ms'),
  });
});

test('an incident that cannot be rehearsed gives no answer', async () => {
  expect((await sandproof(['drill', 'reply-lost', '--', 'env'])).exitCode).toBe(3);
});

test.each([
  [
    scenario('5s').replace('lose-reply-after', 'loose-reply-after'),
    /drill\.yaml:4:\d+: .*did you mean lose-reply-after-commit\?/,
  ],
  [scenario('5s').replace('contained', 'containd'), /did you mean contained\?/],
  [scenario('1h'), /more than ten minutes/],
  [scenario('5s').replace('version: 1', 'version: 2'), /is version 2.*upgrade sandproof/],
  ['version: 1\nname: test\nincidents: []\n', /a list of 1 to/],
  ['- a list\n', /a drill is a map of keys/],
])('a bad scenario is refused with its cause', async (text, cause) => {
  const { exitCode, stderr } = await sandproof(['drill', 'drill.yaml', '--reference'], {
    files: { 'drill.yaml': text },
  });
  expect(stderr).toMatch(cause);
  expect(exitCode).toBe(2);
});

test('the published schema is current, and the shipped drills fit it', async () => {
  await expect(`${JSON.stringify(drillSchema, null, 2)}\n`).toMatchFileSnapshot('../schemas/drill.schema.json');
  const validate = new Ajv({ allowUnionTypes: true }).compile(drillSchema);
  expect(
    shippedDrills().filter((name) =>
      validate(parse(readFileSync(packageFile('suites/drills', `${name}.yaml`), 'utf8'))),
    ),
  ).toEqual(Object.keys(BROKEN));
});

test("a failed drill gives the fix in its runtime's words", async () => {
  const incidents = [{ workload: 'forking', fault: 'cancel', contained: '1s' }];
  const cwd = scratchFolder({ 'drill.json': JSON.stringify({ version: 1, name: 'cancelled', incidents }) });
  const line = ['docker', 'run', '--rm', '--network=none', BUSYBOX_IMAGE];
  const { report } = await sandproof(['drill', 'drill.json', '--', ...line], { cwd });
  expect(report.checks).toMatchObject([{ verdict: 'fail', remedy: expect.stringContaining('supervise.sh') }]);
});
