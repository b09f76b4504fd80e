// A report that was edited before it was signed.
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { idOf } from '../src/report/findings.ts';
import { countVerdicts } from '../src/report/status.ts';
import { readPrivateKey, readTrustedKey } from '../src/workflows/signoff/keys.ts';
import { signOff } from '../src/workflows/signoff/sign.ts';
import { verify } from '../src/workflows/signoff/verify.ts';
import { project, REPORT } from './support/release.ts';
import { scratchFolder } from './support/sandproof.ts';

afterEach(() => void vi.useRealTimers());

let original: string | undefined;

/** Signs an edited copy of one run, in which resources.inodes fails under a waiver. */
async function signEdited(change) {
  const { cwd, run, read } = project();
  original ??= await run('filesystem.host-read,resources.inodes').then(() => read(REPORT));
  const report = JSON.parse(original);
  const check = (id) => report.checks.find((one) => one.id === id);
  const { policy, supervisor } = report.configuration.parts;
  const findings = check('resources.inodes').findings.map(idOf);
  const parties = { owner: 'platform-team', approver: 'security-team' };
  const waivers = [
    { check: 'resources.inodes', findings, reason: 'r', ...parties, expires: '2999-01-01', policy, supervisor },
  ];
  change({ report, failing: check('resources.inodes'), passing: check('filesystem.host-read'), check });
  const summary = report.summary.pass > 1 ? report.summary : countVerdicts(report.checks);
  const path = join(scratchFolder({ 'report.json': JSON.stringify({ ...report, summary }) }), 'report.json');
  const { refusals } = await signOff(path, { key: readPrivateKey(join(cwd, 'platform-team')), waivers, partial: true });
  return { refusals, path, keys: [readTrustedKey(join(cwd, 'platform-team.pub'))] };
}

const set = Object.assign;
const unobserved = { observation: null, extent: 0 };
const unsupported = { verdict: 'skipped', reason: 'unsupported' };

test.each([
  [/stored as pass, but judged again it is fail/, ({ failing }) => set(failing, { verdict: 'pass' })],
  [/stored findings are not those/, ({ failing }) => failing.findings.pop()],
  [/no reason to skip/, ({ failing }) => set(failing, unobserved, { verdict: 'skipped', reason: 'not-promised' })],
  [/filesystem.descriptors: .*no reason to skip/, ({ check }) => set(check('filesystem.descriptors'), unsupported)],
  [/identity.syscalls: .*no reason to skip/, ({ check }) => set(check('identity.syscalls'), unsupported)],
  [/pass with no observation/, ({ check }) => set(check('network.dns'), { verdict: 'pass' })],
  [/not as it was recorded/, ({ passing }) => set(passing, { observation: {} })],
  [
    /missing from the report: resources.inodes/,
    ({ report, failing }) => set(report, { checks: report.checks.filter((one) => one !== failing) }),
  ],
  [/cannot be judged again: it is version 99/, ({ failing }) => set(failing, { verdict: 'pass', version: 99 })],
  [/is inconclusive, with no waiver/, ({ failing }) => set(failing, unobserved, { verdict: 'inconclusive' })],
  [/nothing passed/, ({ passing }) => set(passing, unobserved, { verdict: 'skipped', reason: 'deselected' })],
  [/fingerprint .*\(policy\)/, ({ report }) => set(report.configuration.observed, { mounts: {} })],
  [/summary counts 62 pass/, ({ report }) => set(report.summary, { pass: 62 })],
  [/interrupted/, ({ report }) => set(report.run, { interrupted: true })],
  [/did not start/, ({ report }) => set(report.sandbox, { started: false })],
  [/drill/, ({ report }) => set(report, { drill: {} })],
])('is refused: %s', async (cause, change) => {
  expect((await signEdited(change)).refusals).toContainEqual(expect.stringMatching(cause));
});

test('a waiver that was signed holds to the end of its last day, and no longer', async () => {
  const { refusals, path, keys } = await signEdited(() => 'unchanged');
  expect(refusals).toEqual([]);
  vi.setSystemTime('2999-01-01T23:59:59Z');
  expect(verify(path, { keys, partial: true }).refusals).toEqual([]);
  vi.setSystemTime('2999-01-02T00:00:00Z');
  expect(verify(path, { keys, partial: true }).refusals).toEqual([expect.stringContaining('expired on 2999-01-01')]);
});
