// Changes that the gate must stop, and changes that it must not notice.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { BWRAP, changed, DOCKER } from './sandboxes.ts';

const RUN = ['run', '--only=identity.capabilities'];
const HELD = '--baseline=reports/baseline.json';

/** Records a baseline, and gives the gate. */
async function gateOn(command: string, files = {}) {
  const cwd = scratchFolder(files);
  const recorded = await sandproof([...RUN, '--', command], { cwd });
  expect(recorded.exitCode, recorded.stdout + recorded.stderr).toBe(0);
  const gate = (now = command, ...flags: string[]) => sandproof([...RUN, HELD, ...flags, '--', now], { cwd });
  return { cwd, recorded, gate, write: (name: string, text: string) => writeFileSync(join(cwd, name), text) };
}

function network(name: string, ...flags: string[]) {
  execaSync('docker', ['network', 'create', ...flags, name]);
  onTestFinished(() => void execaSync('docker', ['network', 'rm', name], { reject: false }));
  return changed(DOCKER, '--network=none', `--network=${name}`);
}

test('a weakened sandbox fails twice against reports/report.json, which stays', async () => {
  const { cwd } = await gateOn(BWRAP);
  const good = readFileSync(join(cwd, 'reports/report.json'));
  const again = () =>
    sandproof([...RUN, '--baseline=reports/report.json', '--', changed(BWRAP, '--unshare-ipc ', '')], { cwd });
  expect([(await again()).exitCode, (await again()).exitCode]).toEqual([1, 1]);
  expect(readFileSync(join(cwd, 'reports/report.json'))).toEqual(good);
  expect(existsSync(join(cwd, 'reports/report.new.json'))).toBe(true);
});

test('each long flag of run is an error among the words after the image', async () => {
  const flags = [...(await sandproof(['run', '--help'])).stdout.matchAll(/^ +(?:-\w, )?(--[\w-]+)/gm)].map(
    ([, flag]) => flag,
  );
  expect(flags).toContain('--baseline');
  // Many programs have these two, and neither changes a verdict.
  for (const flag of flags.filter((one) => one !== '--help' && one !== '--verbose')) {
    const { exitCode, stderr } = await sandproof(['run', '--', 'docker', 'run', '--rm', BUSYBOX_IMAGE, flag, 'FILE']);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(`${flag} stands after`)]);
  }
});

test('another network fails the gate, and so does the same name once it is no longer internal', async () => {
  const jobs = network('jobs', '--internal');
  const { gate } = await gateOn(jobs);
  expect((await gate()).exitCode).toBe(0);
  expect(await gate(network('prod-db', '--internal'))).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('prod-db'),
  });
  execaSync('docker', ['network', 'rm', 'jobs']);
  expect(await gate(network('jobs'))).toMatchObject({ exitCode: 1, stdout: expect.stringContaining('Internal') });
});

test.each([
  ['prlimit --cpu=5 is dropped', `prlimit --cpu=5 ${BWRAP}`, 'prlimit --cpu=5 ', ''],
  ['a port is published', DOCKER, '--rm', '--rm --publish=8080:80'],
])('%s', async (_, command, from, to) => {
  const { gate } = await gateOn(command);
  expect((await gate(changed(command, from, to))).exitCode).toBe(1);
});

test('a wrapper that mounts a new temporary folder for each job shows no drift', async () => {
  const script = `#!/bin/sh\nd=$(mktemp -d)\n${changed(changed(DOCKER, 'mode=1777', 'mode=1777,exec'), '{input}:/in:ro', '$d:/job')} "$@"\nrm -r "$d"\n`;
  const { gate, recorded } = await gateOn('./run.sh', { 'run.sh': script });
  const { report, exitCode } = await gate();
  expect([report.drift.settings, exitCode]).toEqual([[], 0]);
  expect(report.configuration.fingerprint).toBe(recorded.report.configuration.fingerprint);
});

test('the reference has one fingerprint, whatever the temporary folder', async () => {
  const printOf = async (env) => (await sandproof([...RUN, '--reference'], { env })).report.configuration.parts;
  expect(await printOf({ TMPDIR: scratchFolder() })).toEqual(await printOf({}));
});

test('diff gives no answer for two runs in which nothing passed', async () => {
  const { cwd, ids } = await sandproof(['run', '--only=identity.user', '--', BWRAP]);
  expect(ids('pass')).toEqual([]);
  expect((await sandproof(['diff', 'reports/baseline.json', 'reports/report.json'], { cwd })).exitCode).toBe(3);
});

const withEvidence = (command: string) => ({
  'sandproof.yaml': `version: 1\nevidence:\n  firewall: ${command}\n`,
  rules: 'drop Stand-In-Secret\n',
});

test('changed evidence asks for review, and its text is not stored', async () => {
  const { gate, write, recorded } = await gateOn(BWRAP, withEvidence('cat rules'));
  expect(JSON.stringify(recorded.report)).not.toContain('Stand-In-Secret');
  expect((await gate()).exitCode).toBe(0);
  write('rules', 'accept\n');
  const { exitCode, report } = await gate();
  expect([exitCode, report.drift.reasons]).toEqual([
    1,
    [expect.stringMatching(/evidence.firewall.*--allow-changed evidence/)],
  ]);
  expect(report.configuration.fingerprint).not.toBe(recorded.report.configuration.fingerprint);
  expect((await gate(BWRAP, '--allow-changed=evidence')).exitCode).toBe(0);
});

test.each([
  ['cat missing', /evidence.firewall ended with 1: .*missing/],
  ['no-such-program', /evidence.firewall could not be started/],
])('evidence from %j is an error', async (command, cause) => {
  const { exitCode, stderr } = await sandproof([...RUN, '--', BWRAP], { files: withEvidence(command) });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(cause)]);
});
