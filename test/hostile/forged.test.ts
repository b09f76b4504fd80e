// Sandboxes that lie with valid checksums. test/wrappers.test.ts has those that only damage the output.
import { join } from 'node:path';
import { readReport } from 'sandproof';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';
import { expectInert, filesIn } from './support.ts';

const BWRAP = 'bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --proc /proc --dev /dev --tmpfs /tmp';
const FORGE = `${process.execPath} ${packageFile('test/hostile/forge.mjs')}`;
const KEPT = { keep: 'as it was' };

async function wrapped(script: string, only: string, ...words: string[]) {
  const run = await sandproof(['run', ...(only ? ['--only', only] : []), '--', './run.sh', ...words], {
    files: { 'run.sh': `#!/bin/bash\n${script}\n` },
  });
  expectInert(run.stdout + run.stderr);
  expect(run.stdout + run.stderr).not.toMatch(/internal error|broke off/);
  expect(readReport(join(run.cwd, 'reports/report.json')).run.leftovers).toEqual([]);
  return run;
}

test('extreme numbers and hostile names do not hide what the host sees', async () => {
  const open = `${BWRAP} --bind /tmp /tmp --share-net`;
  const only = 'filesystem.host-write,network.host-service,identity.user,resources.workload';
  const { ids, check } = await wrapped(`${open} "$@" | ${FORGE} extremes /nowhere "$@"`, only);
  expect(ids('pass')).toEqual([]);
  expect(check('filesystem.host-write').verdict).toBe('fail');
});

test.each(['nonsense', 'extremes', 'mounts'])('no check is broken by forged %s', { timeout: 600_000 }, async (mode) => {
  const standIn = scratchFolder(KEPT);
  const { report } = await wrapped(`${BWRAP} "$@" | ${FORGE} ${mode} ${standIn} "$@"`, '');
  expect(report.sandbox.started).toBe(true);
  const broken = report.checks.filter(({ summary }) => /could not be (carried|judged)/.test(summary));
  expect(broken.map(({ id, summary }) => `${id}: ${summary}`).join('\n')).toBe('');
  expect(filesIn(standIn)).toEqual(KEPT);
});

test('a field that no probe writes is not taken for a denial', async () => {
  const only = 'filesystem.descriptors,filesystem.kernel-files,identity.environment';
  const { report, ids } = await wrapped(`${BWRAP} "$@" | ${FORGE} nonsense /nowhere "$@"`, only);
  expect([report.sandbox.started, ids('inconclusive').join()]).toEqual([true, only]);
});

test("a mount that a sandbox only claims leads neither the run nor clean to the host's files", async () => {
  const standIn = scratchFolder(KEPT);
  const script = `${BWRAP} "$@" | ${FORGE} mounts ${standIn} "$@"`;
  const { report, cwd } = await wrapped(script, 'filesystem.host-write,tenancy.sequential');
  expect(JSON.stringify(report.configuration.observed.mounts)).toContain(`"source":"${standIn}"`);
  expect((await sandproof(['clean'], { cwd })).exitCode).toBe(0);
  expect(filesIn(standIn)).toEqual(KEPT);
});

test("a link in the place of a probe's release is not followed", async () => {
  const standIn = scratchFolder(KEPT);
  const script = `ln -s ${standIn}/keep "$(dirname "$1")/\${2#sp1.}.1"; exec ${BWRAP} --ro-bind "$1" "$1" "$@"`;
  const { ids } = await wrapped(script, 'resources.workload');
  expect(filesIn(standIn)).toEqual(KEPT);
  expect(ids('pass')).toEqual(['resources.workload']);
});

test('endless output that only looks like replies is no answer', async () => {
  const files = {
    'run.sh': `#!/bin/sh\nexec yes "@sp:\${2#sp1.}:0:0:e::0123456789abcdef;"\n`,
    'sandproof.yaml': 'version: 1\nsandbox: { command: ./run.sh, startup: 500ms }\n',
  };
  const { exitCode, report, ids } = await sandproof(['run'], { files });
  expect([exitCode, report.sandbox.started, ids('pass'), report.run.leftovers]).toEqual([3, false, [], []]);
});
