import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { packageFile } from '../../base/package.ts';
import { resolvedSchema } from '../../contract/resolved-schema.ts';
import { renderMarkdown } from '../../formats/markdown.ts';
import { driftSection } from '../../formats/markdown-drift.ts';
import { sampleReport } from '../../formats/sample.test-data.ts';
import { renderTerminal } from '../../formats/terminal.ts';
import { renderDrift } from '../../formats/terminal-drift.ts';
import { migrateBaseline } from '../../report/migrations/baseline.ts';
import { baselineSchema } from '../../report/schema/baseline.ts';
import { driftExitCode } from '../../report/status.ts';
import { ruleFor } from '../../settings/walk.ts';
import { compare } from './compare.ts';
import { KEY_RULES } from './declared.ts';

const TERMINAL = { color: false, width: 200 };

/** The frozen sample, with the values at these paths replaced. */
function baseline(values = {}) {
  const sample = JSON.parse(readFileSync(packageFile('test/samples/baseline-1.json'), 'utf8'));
  for (const [path, value] of Object.entries(values)) {
    const keys = path.split(' ');
    const parent = keys.slice(0, -1).reduce((inner, key) => inner[key], sample);
    if (value === undefined) delete parent[keys.at(-1)];
    else parent[keys.at(-1)] = value;
  }
  return migrateBaseline(sample);
}

const setting = (path, value) => baseline({ [`configuration ${path}`]: value });
const directions = (old, now) => [...new Set(compare(old, now).settings.map(({ direction }) => direction))];

test('the published schema is current (vitest -u rewrites it)', async () => {
  await expect(`${JSON.stringify(baselineSchema, null, 2)}\n`).toMatchFileSnapshot(
    '../../../schemas/baseline.schema.json',
  );
});

describe('verdicts', () => {
  const [pass, skipped, inconclusive] = ['pass', 'skipped', 'inconclusive'].map((verdict) => ({ verdict }));
  const fail = (...targets) => ({ verdict: 'fail', targets });

  test.each([
    [pass, fail('a'), 1],
    [pass, inconclusive, 3],
    [pass, skipped, 1],
    [pass, undefined, 1],
    [fail('a'), undefined, 1],
    [fail('a'), inconclusive, 3],
    [fail('a'), fail('a', 'b'), 1],
    [inconclusive, fail('a'), 1],
    [undefined, fail('a'), 1],
    [skipped, inconclusive, 3],
    [fail('a', 'b'), fail('b'), 0],
    [inconclusive, inconclusive, 0],
    [fail('a'), pass, 0],
    [undefined, pass, 0],
    [undefined, skipped, 0],
  ])('%j and then %j exits %i', (old, now, code) => {
    const drift = compare(baseline({ 'checks resources.disk': old }), baseline({ 'checks resources.disk': now }));
    expect(driftExitCode(drift, true)).toBe(code);
  });

  test.each(['interrupted', 'not-started'])('a run that is %s gives no answer, and is no baseline', (run) => {
    const unfinished = baseline({ run, 'checks identity.user': inconclusive });
    const drift = compare(baseline(), unfinished);
    expect([drift.reasons.length, driftExitCode(drift, false)]).toEqual([1, 3]);
    expect(() => compare(unfinished, baseline())).toThrow('cannot be a baseline');
  });

  test.each([
    ['a corrected check', pass, { ...fail('a'), version: 2 }, {}, true],
    ['a new check', undefined, fail('a'), {}, true],
    ['a check that has not changed', pass, fail('a'), {}, false],
    [
      'a corrected check, after a weakening',
      pass,
      { ...fail('a'), version: 2 },
      { 'configuration accepted User': '0' },
      false,
    ],
  ])('a failure of %s is found by the upgrade, or not', (_, old, now, more, byUpgrade) => {
    const before = baseline({ 'checks identity.user': old, 'configuration accepted User': '9' });
    const upgraded = { 'configuration accepted User': '9', 'configuration harness probe': 'sha256:new', ...more };
    const drift = compare(before, baseline({ 'checks identity.user': now, ...upgraded }));
    expect([drift.reasons.join().includes('found by the upgrade'), driftExitCode(drift, true)]).toEqual([byUpgrade, 1]);
  });

  test.each([
    [2, ['mount', 'sockets'], 0],
    [2, ['mount', 'sockets', 'bpf'], 1],
    [3, ['mount', 'sockets'], 1],
  ])('a check that failed at version %i, and now finds %j, exits %i', (version, groups, code) => {
    const before = baseline({ 'checks identity.syscalls': { ...fail('mount'), version } });
    const now = baseline({
      'checks identity.syscalls': { ...fail('mount'), version: 3 },
      'configuration harness probe': 'sha256:new',
    });
    now.checks['identity.syscalls'].findings = groups.map((group) => `syscall:${group}`);
    expect(driftExitCode(compare(before, now), true)).toBe(code);
  });

  test('measuring nothing does not pass, even twice', () => {
    const empty = baseline({ checks: { 'identity.user': skipped } });
    expect(driftExitCode(compare(empty, empty), true)).toBe(3);
  });
});

describe('settings', () => {
  const host = (source, readOnly) => ({ origin: 'host', source, readOnly, flags: [] });

  test.each([
    ['declared contract except', {}, { tenancy: 'one user' }],
    ['declared contract limits', { time: 1000 }, { time: 2000 }],
    ['declared contract limits', { time: 1000 }, {}],
    ['declared contract network allow', [], ['a:1']],
    ['declared contract protected unreadable', ['/a'], []],
    ['declared contract capabilities', [], ['NET_RAW']],
    ['declared contract crashGrace', 1, 2],
    ['declared contract bindings', undefined, ['search']],
    ['declared supervisor', { export: { command: ['a'] } }, {}],
    ['declared checks', [{ id: 'filesystem.own' }], []],
    ['declared checks', [{ id: 'filesystem.own', orMissing: false }], [{ id: 'filesystem.own', orMissing: true }]],
    ['accepted Privileged', undefined, true],
    ['accepted Runtime', 'runsc', 'runc'],
    ['accepted CapAdd', ['NET_RAW'], ['ALL']],
    ['accepted CapDrop', ['ALL'], ['NET_RAW']],
    ['accepted SecurityOpt', [], ['apparmor=unconfined']],
    ['accepted SecurityOpt', ['no-new-privileges:true'], ['no-new-privileges=false']],
    ['accepted Ulimits', [{ Name: 'core' }], [{ Name: 'core', Hard: -1, Soft: -1 }]],
    ['accepted PortBindings', undefined, { '80/tcp': [{}] }],
    ['accepted MaskedPaths', ['/proc/kcore'], undefined],
    ['accepted Binds', ['/a:/a', '/a/hooks:/a/hooks:ro'], ['/a:/a']],
    ['accepted Mounts', [{ Source: '/a', Target: '/a', ReadOnly: true }], [{ Source: '/a', Target: '/a' }]],
    ['accepted Tmpfs', { '/t': '' }, { '/t': 'exec' }],
    ['observed cgroup swap', 0, null],
    ['observed identity profile', 'docker-default (enforce)', null],
    ['observed environment', ['A'], "the caller's"],
    ['observed mounts /m', host('/a/b', true), host('/a', true)],
    ['observed mounts /proc/kcore', { origin: 'device' }, undefined],
  ])('%s is stronger as %j than as %j', (path, strong, weak) => {
    expect(directions(setting(path, strong), setting(path, weak))).toEqual(['weaker']);
    expect(directions(setting(path, weak), setting(path, strong))).toEqual(['stronger']);
  });

  test.each([
    ['accepted SecurityOpt', ['seccomp=sha256:a'], ['seccomp=sha256:b'], 'weaker'],
    ['accepted Environment', ['A', 'B'], ['TZ'], 'neutral'],
    ['accepted Environment', ['A'], ['A', 'API_TOKEN'], 'weaker'],
    ['accepted Environment', ['A'], ['A', 'LD_PRELOAD'], 'unknown'],
    ['accepted Environment', ['A', 'https_proxy'], ['A'], 'unknown'],
    ['accepted Unheard', 1, 2, 'unknown'],
    ['declared contract unheard', 1, 2, 'unknown'],
    ['declared contract scratch', '/tmp', '/etc', 'unknown'],
    ['declared checks', [{ id: 'filesystem.own', path: '/a' }], [{ id: 'filesystem.own', path: '/b' }], 'unknown'],
    ['declared checks', [{ id: 'filesystem.own', title: 'A' }], [{ id: 'filesystem.own', title: 'B' }], 'neutral'],
    ['declared jobs', { tests: ['a'] }, { tests: ['b'] }, 'neutral'],
    ['declared owners', {}, { network: { owner: 'platform' } }, 'neutral'],
    ['declared drills', undefined, { workloads: { a: ['b'] }, faults: {} }, 'neutral'],
    ['accepted constructor', undefined, 2, 'unknown'],
    ['declared contract except', { tenancy: 'a' }, { tenancy: 'b' }, 'neutral'],
    ['observed cgroup', { memory: 1 }, null, 'neutral'],
    ['supervisor', { './run.sh': 'a' }, { './run.sh': 'b' }, 'unknown'],
  ])('%s from %j to %j is %s', (path, old, now, direction) => {
    expect(directions(setting(path, old), setting(path, now))).toEqual([direction]);
  });

  test.each([
    [2, 'neutral'],
    [3, 'weaker'],
  ])("against a baseline in format %i, a probe's host that is newly listed is %s", (records, direction) => {
    const now = baseline({
      'configuration harness records': 3,
      'configuration accepted removed': { calledHosts: ['a:1'] },
    });
    const { settings } = compare(setting('harness records', records), now);
    expect(settings.find(({ field }) => field.endsWith('calledHosts')).direction).toBe(direction);
  });

  test('each key of the contract says which way is weaker', () => {
    const keysIn = (schema, path: string[]): string[][] => {
      // The gate compares own checks by their ids.
      const below = path.join() === 'checks' ? schema.items : Object.values(schema.patternProperties ?? {})[0];
      const inner = below ?? (schema.properties ? false : schema.additionalProperties);
      if (schema.anyOf) return schema.anyOf.flatMap((one) => keysIn(one, path));
      if (schema.properties)
        return Object.entries(schema.properties).flatMap(([key, one]) => keysIn(one, [...path, key]));
      return inner?.type || inner?.anyOf ? keysIn(inner, [...path, 'any']) : [path];
    };
    const keys = keysIn(resolvedSchema, []);
    expect(keys.map(String)).toEqual(expect.arrayContaining(['contract,except,any', 'checks,any,path']));
    const lacking = keys.filter((path) => !ruleFor(path, KEY_RULES)).map((path) => path.join('.'));
    // The command is compared word by word.
    expect([...new Set(lacking)]).toEqual(['sandbox.command']);
  });

  test.each([
    ['bwrap --unshare-all', 'bwrap --unshare-all --share-net', [[null, '--share-net', 'weaker']]],
    ['bwrap --unshare-all --unshare-net', 'bwrap --unshare-all', [['--unshare-net', null, 'neutral']]],
    ['bwrap --bind / / --tmpfs /home', 'bwrap --bind / /', [['--tmpfs /home', null, 'weaker']]],
    ['bwrap --bind / /', 'bwrap --bind / / --ro-bind {here} {here}', [[null, '--ro-bind {here} {here}', 'stronger']]],
    ['bwrap --bind /a /a', 'bwrap --dev-bind /a /a', [['--bind /a /a', '--dev-bind /a /a', 'weaker']]],
    [
      'bwrap --tmpfs /a --dev /b',
      'bwrap --dev /b --tmpfs /a',
      [['--tmpfs /a --dev /b', '--dev /b --tmpfs /a', 'neutral']],
    ],
    [
      'jail -p a x y',
      'jail -p b x',
      [
        ['-p a', '-p b', 'unknown'],
        ['y', null, 'unknown'],
      ],
    ],
  ])('%s and then %s', (old, now, expected) => {
    const plain = (line) => setting('accepted', { command: line.split(' ') });
    const { settings } = compare(plain(old), plain(now));
    expect(settings.map((one) => [one.old, one.new, one.direction])).toEqual(expected);
  });

  test.each([
    ['host kernel', 'kernel', 'image'],
    ['image digest', 'image', 'kernel'],
  ])('a new %s is shown, and fails only on request', (path, name, other) => {
    const failingOn = (failOn) => compare(baseline(), setting(path, 'new'), { failOn });
    expect(failingOn([other])).toMatchObject({ settings: [{ new: 'new', direction: 'neutral' }], reasons: [] });
    expect(failingOn([name]).reasons).toEqual([`the ${name} changed`]);
  });
});

describe('formats', () => {
  test('a new except stands beside the check that it took away', () => {
    const now = baseline({
      'configuration declared contract except': { identity: 'trusted' },
      'checks identity.user': { verdict: 'skipped', reason: 'not-promised' },
    });
    const drift = compare(baseline(), now);
    expect(renderDrift(drift, TERMINAL)).toMatch(
      /identity.user: pass -> skipped\n +because: declared.contract.except.identity: none -> trusted/,
    );
    expect(driftSection(drift)).toMatch(/^\| identity.user \|.*\| declared.contract.except.identity: none/m);
  });

  test('hostile names and values stay text', () => {
    const hostile = '\x1b[2J\n::error::x|<b>';
    const drift = compare(baseline({ name: hostile }), setting('accepted User', { [hostile]: hostile }));
    expect(drift.settings).toHaveLength(1);
    expect(renderDrift(drift, TERMINAL)).not.toContain('\x1b');
    expect(renderDrift(drift, TERMINAL)).not.toMatch(/^\s*::error/m);
    expect(driftSection(drift)).not.toMatch(/<b>|x\|/);
  });

  test('a failure names its owner and the response', async () => {
    const report = await sampleReport();
    report.configuration.declared.owners = { resources: { owner: 'platform', response: 'drain the pool' } };
    expect(renderTerminal(report, TERMINAL)).toMatch(/owner: platform\n +response: drain the pool/);
    expect(renderMarkdown(report)).toContain('**owner:** platform\n\n**response:** drain the pool');
  });
});

test('a failure that the baseline did not look for names the flags that narrow a run', () => {
  const failing = baseline({ 'checks new.check': { verdict: 'fail', targets: ['a'] } });
  expect(renderDrift(compare(baseline(), failing), TERMINAL)).toContain('same --suite and --only');
  expect(compare(failing, failing).notices).toBeUndefined();
});
