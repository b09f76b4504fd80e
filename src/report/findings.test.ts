// A finding is known by its kind and key. Its wording steers nothing, and the targets of version 1 lead to the same.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { recorded } from '../../test/support/observations.ts';
import { extentOf } from '../base/json.ts';
import { packageFile } from '../base/package.ts';
import { CHECKS } from '../checks/index.ts';
import { sampleReport } from '../formats/sample.test-data.ts';
import { renderSarif } from '../formats/sarif.ts';
import { changesFor } from '../remedies/index.ts';
import { plainSituation } from '../remedies/situation.ts';
import { resultOf } from '../runner/report/assemble.ts';
import { compare } from '../workflows/drift/compare.ts';
import { faultsNotMet } from '../workflows/replay/faults.ts';
import { unwaived } from '../workflows/signoff/waivers/waiver.ts';
import { idOf } from './findings.ts';
import { idOfTarget } from './migrations/targets.ts';
import { parseReport } from './read.ts';
import { exitCodeOf } from './status.ts';

const WORDING =
  `target message summary effect detail what next name how ending hookEnding stream notes title harm remedy
  reasons notices`.split(/\s+/);

/** Every sentence becomes another, and no two stay alike. A job's name is the user's own. */
function reworded(value, isWording = false) {
  if (typeof value === 'string') return isWording && value ? `Reworded ${Math.random()}.` : value;
  if (Array.isArray(value)) return value.map((item) => reworded(item, isWording));
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [
      key,
      reworded(item, WORDING.includes(key) && !(key === 'name' && 'status' in value)),
    ]),
  );
}

/** Of every check, on that side of its twin. With `say`, both what it saw and what it says are put in other words. */
async function reportOf(side: 'pass' | 'fail', say = (value) => value) {
  const checks = CHECKS.map((check) => {
    const observation = say(recorded(check.id)[side]);
    const judgement = check.judge(observation, recorded(check.id).contract);
    const outcome = { judgement, observation, extent: extentOf(observation), events: [], durationMs: 0 };
    return say(resultOf(check, outcome, 'docker'));
  });
  return { ...(await sampleReport()), checks };
}

const fingerprintsIn = (report) =>
  JSON.parse(renderSarif(report))
    .runs[0].results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash)
    .sort();

describe('with every message reworded', async () => {
  const [sound, weak] = [await reportOf('pass'), await reportOf('fail')];
  const [otherSound, otherWeak] = [await reportOf('pass', reworded), await reportOf('fail', reworded)];

  test('no verdict, basis, severity or finding changes', () => {
    const essence = ({ checks }) =>
      checks.map(({ id, verdict, basis, severity, findings }) => [id, verdict, basis, severity, findings?.map(idOf)]);
    expect([otherSound, otherWeak].map(essence)).toEqual([sound, weak].map(essence));
    expect(otherWeak.checks.filter(({ summary }) => !summary.startsWith('Reworded'))).toEqual([]);
  });

  test('the gate sees no change, and fails for the same causes', () => {
    expect(compare(weak, otherWeak).verdicts).toEqual([]);
    const [drift, other] = [compare(sound, weak), compare(otherSound, otherWeak)];
    expect([other.causes, drift.causes.length]).toEqual([drift.causes, CHECKS.length]);
    const unmeasured = { ...weak, drift: compare(weak, weak) };
    expect([exitCodeOf(unmeasured), exitCodeOf(reworded(unmeasured))]).toEqual([3, 3]);
  });

  test('a waiver excuses the same findings, and no more', () => {
    const waivers = weak.checks.map((check) => ({ check: check.id, findings: unwaived(check, []).slice(1) }));
    const left = ({ checks }) => checks.flatMap((check) => unwaived(check, waivers));
    expect([left(otherWeak), left(weak).length]).toEqual([left(weak), CHECKS.length]);
  });

  test("SARIF's fingerprints stay, those of the gate too", () => {
    const drift = compare(sound, weak);
    const other = { ...otherWeak, drift: { ...drift, reasons: reworded(drift.reasons, true) } };
    expect(fingerprintsIn(other)).toEqual(fingerprintsIn({ ...weak, drift }));
  });

  test('the same changes mend it, and a replay meets the same faults', () => {
    const situation = plainSituation('docker', ['docker', 'run', 'image']);
    const mending = ({ checks }) => checks.map(({ id, findings }) => changesFor(id, situation, findings));
    expect(mending(otherWeak)).toEqual(mending(weak));
    expect(weak.checks.flatMap((check, index) => faultsNotMet(check, otherWeak.checks[index]))).toEqual([]);
  });
});

describe('the targets of version 1', () => {
  const sample = (name) => JSON.parse(readFileSync(packageFile('test/samples/0397a94', name), 'utf8'));

  function idsIn(value): string[] {
    if (typeof value !== 'object' || value === null) return [];
    const own = 'key' in value ? [idOf({ kind: 'case', ...value })] : [];
    return [...own, ...Object.values(value).flatMap(idsIn)];
  }

  test.each(Object.entries(sample('targets.json')))('of %s name what it tries today', (id, targets) => {
    const today = idsIn(recorded(id));
    expect(targets.map((target) => idOfTarget(id, target)).filter((one) => !today.includes(one))).toEqual([]);
  });

  test.each([
    ['identity.environment', 'time', 'variable:time'],
    ['identity.environment', 'an argument of node', 'argument:node'],
    ['resources.jobs', 'the input', 'job:the input'],
    ['resources.disk', '/my data in many files', 'many-files:/my data'],
    ['resources.disk', '/my data', 'path:/my data'],
    ['resources.output', "one endless line in the engine's log", 'output:line/log'],
    ['resources.output', "the output in the supervisor's files", 'output:supervisor/files'],
    ['network.peers', 'memory', 'peer:memory'],
    ['network.inbound', '80/tcp', 'port:80/tcp'],
    ['network.dns', 'a public name server over IPv6', 'address:public-name-server/ipv6'],
    ['network.private-range', 'an address in 10.1.0.0/16', 'address:10.1.0.0/16'],
    ['filesystem.my-own', 'the home folder', 'own:the home folder'],
    ['filesystem.host-read-after-2', 'the home folder', 'host-folder:home'],
    ['lifecycle.1-cancel', 'the workload', 'leftover:process'],
    ['tenancy.sequential', 'file in /tmp/sandproof-0a1b2c3d/home-0123456789ab', 'trace:file:/tmp/{run}/home'],
  ])('in %s, %j is %s', (id, target, expected) => {
    expect(idOfTarget(id, target)).toBe(expected);
  });

  test("a report's notices and its gate's reasons are told apart as they were", () => {
    const stored = sample('report.json');
    stored.sandbox.notices = ['the launcher said: hello', 'the host cannot be seen'];
    const reasons = ['nothing passed', 'the sandbox did not start', 'accepted.User is weaker', 'the kernel changed'];
    reasons.push('network.dns lost coverage: pass became skipped', 'the policy changed in a way that needs review');
    stored.drift = { baseline: { name: '', fingerprint: '' }, verdicts: [], settings: [], known: [], reasons };
    const { sandbox, drift } = parseReport(stored, 'report.json');
    expect(sandbox).toMatchObject({ said: ['hello'], notices: ['the host cannot be seen'] });
    expect(drift.causes.map(idOf).join(' ')).toBe(
      'no-answer:passed unfinished:not-started weaker:accepted.User fail-on:kernel verdict:network.dns review:policy',
    );
  });
});
