// Sign-off from the first command to the last, on real runs.
import { existsSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { PREDICATE_TYPE } from '../src/report/names.ts';
import { CONTRACT, ENVELOPE, project, REPORT } from './support/release.ts';
import { sandproof } from './support/sandproof.ts';

const PASSING = 'filesystem.host-read,resources.workload';
const hasCosign = (await execa('sh', ['-c', 'command -v cosign'], { reject: false })).exitCode === 0;

function expectRefusal({ exitCode, stdout }, cause) {
  expect(stdout.split('\n').filter((line) => line.startsWith('REFUSED'))).toContainEqual(expect.stringMatching(cause));
  expect(exitCode).toBe(1);
}

async function signed() {
  const release = project();
  await release.run(PASSING);
  expect(await release.sign()).toMatchObject({ exitCode: 0 });
  return release;
}

test('keygen writes a private pair, and never overwrites either half', async () => {
  const { cwd, cli, read } = project();
  expect((await cli('keygen', '--out', 'release')).exitCode).toBe(0);
  expect(statSync(join(cwd, 'release')).mode & 0o777).toBe(0o600);
  const before = read('release');
  expect((await cli('keygen', '--out', 'release')).stderr).toContain('never overwritten');
  expect(read('release')).toBe(before);
  rmSync(join(cwd, 'release'));
  expect((await cli('keygen', '--out', 'release')).stderr).toContain('release.pub: it exists');
  expect(existsSync(join(cwd, 'release'))).toBe(false);
});

test('both commands say what is not covered, and take a partial run only when told to', async () => {
  const { cli, sign, verify } = await signed();
  for (const { exitCode, stdout } of [await sign(), await verify()]) {
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/except +tenancy: one user, one workspace/);
    expect(stdout).toMatch(/not tested +all of network: deselected/);
    expect(stdout).toMatch(/limits +not scaled/);
    expect(stdout).toMatch(/^(Signed|Verified) \(partial; excepted: all of tenancy; not tested: all of network/m);
  }
  expectRefusal(await cli('signoff', REPORT, '--key', 'platform-team'), /partial/);
  expectRefusal(await cli('verify', REPORT, '--key', 'platform-team.pub'), /partial/);
});

test.skipIf(!hasCosign && !process.env.CI)('cosign verifies each signature, and refuses a changed report', async () => {
  const { cwd, sign, edit } = await signed();
  await sign('--key', 'security-team');
  const flags = ['--signature', ENVELOPE, '--insecure-ignore-tlog', '--type', PREDICATE_TYPE, REPORT];
  const cosign = (key) => execa('cosign', ['verify-blob-attestation', '--key', key, ...flags], { cwd, reject: false });
  for (const key of ['platform-team.pub', 'security-team.pub'])
    expect((await cosign(key)).stderr).toContain('Verified OK');
  edit(REPORT, '"sandbox"', '"sandbot"');
  expect((await cosign('platform-team.pub')).exitCode).toBe(1);
});

test("a changed byte, a wrong key and another report's envelope are each refused", async () => {
  const { cli, verify, run, read, write, edit } = await signed();
  const [report, envelope] = [read(REPORT), read(ENVELOPE)];
  expectRefusal(
    await cli('verify', REPORT, '--partial', '--key', 'security-team.pub'),
    /no valid signature.*wrong key/,
  );
  write('broken.json', report.replace('{', '['));
  const broken = await cli('verify', 'broken.json', '--envelope', ENVELOPE, '--key', 'platform-team.pub');
  expectRefusal(broken, /digest .* the report was changed/);
  edit(ENVELOPE, '"payload": "eyJf', '"payload": "eyJg');
  expectRefusal(await verify(), /changed envelope/);
  edit(ENVELOPE, '{', '');
  expectRefusal(await verify(), /envelope .* not JSON/);
  write(ENVELOPE, envelope);
  await run(PASSING);
  expectRefusal(await verify(), /another report's envelope/);
});

test('a second key joins the same statement, and one key counts once', async () => {
  const { sign, verify, read, write } = await signed();
  const first = JSON.parse(read(ENVELOPE));
  const both = ['--key', 'security-team.pub', '--signers', '2'];
  write(ENVELOPE, JSON.stringify({ ...first, signatures: [...first.signatures, ...first.signatures] }));
  expectRefusal(await verify(...both), /2 distinct signers are required, and 1 signed/);
  expect((await verify('--key', 'twin=platform-team.pub', '--signers', '2')).exitCode).toBe(2);
  await sign('--key', 'security-team');
  expect(JSON.parse(read(ENVELOPE)).payload).toBe(first.payload);
  expect((await verify(...both)).exitCode).toBe(0);
});

test('verify can require an age and named checks', async () => {
  const { sign, verify, edit } = await signed();
  expect((await verify('--max-age', '1d', '--require', PASSING)).exitCode).toBe(0);
  expectRefusal(await verify('--require', 'filesystem'), /filesystem.host-write is required.*skipped/);
  expectRefusal(await verify('--require', 'filesystem.nothing'), /no such check/);
  edit(REPORT, /"startedAt": "[^"]+"/, '"startedAt": "2001-01-01T00:00:00.000Z"');
  await sign();
  expectRefusal(await verify('--max-age', '7d'), /older than/);
});

test('a changed hook or policy is refused by name, and an unchanged sandbox is not', async () => {
  const { verify, edit } = await signed();
  expect((await verify('--current')).stdout).toContain('The sandbox has the signed fingerprint');
  edit('cancel.sh', 'kill', 'kill -0');
  expectRefusal(await verify('--current'), /the supervisor has changed.*cancel\.sh/);
  edit('run-job.sh', '--ro-bind', '--bind');
  const loosened = await verify('--current', '--allow-changed', 'supervisor');
  expectRefusal(loosened, /the policy has changed.*observed\.mounts\.\/usr\.readOnly/);
  expect((await verify('cancel.sh')).stderr).toContain('goes after --');
});

test('verify never starts the command in the report', async () => {
  const { cwd, verify } = await signed();
  rmSync(join(cwd, 'sandproof.yaml'));
  const { exitCode, stderr } = await verify('--current');
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining('no sandbox is named')]);
});

test('a key from the environment signs, and is never shown', async () => {
  const { cwd, read } = await signed();
  const pem = read('security-team');
  const body = pem.split('\n')[1];
  const attempts = [
    ['env:KEY', pem.replaceAll('\n', '\\n'), 0],
    ['env://KEY', Buffer.from(pem).toString('base64'), 0],
    ['env:KEY', pem.replace(body, body.slice(4)), 2],
    [pem, '', 2],
    [`env:${body}`, '', 2],
  ];
  for (const [key, KEY, code] of attempts) {
    const result = await sandproof(['signoff', REPORT, '--partial', '--key', key], { cwd, env: { KEY } });
    expect(result.exitCode).toBe(code);
    expect(result.stdout + result.stderr + read(ENVELOPE)).not.toContain(body.slice(-30));
  }
  expect(JSON.parse(read(ENVELOPE)).signatures).toHaveLength(2);
});

test('a failure is signed only under a sound waiver, and stays a failure', async () => {
  const { run, sign, verify, write, edit, cwd } = project();
  await run(`${PASSING},resources.inodes`);
  const refused = await sign();
  expectRefusal(refused, /resources.inodes failed, with no waiver/);
  expect(existsSync(join(cwd, ENVELOPE))).toBe(false);
  const sound = /^version:.*supervisor: \S+/ms
    .exec(refused.stdout)[0]
    .replace('reason:', 'reason: jobs are short')
    .replace('owner:', 'owner: platform-team')
    .replace('approver:', 'approver: security-team')
    .replace('expires:', 'expires: 2999-12-31');
  const signWith = (text, ...args) => {
    write('waivers.yaml', text);
    return sign('--waivers', 'waivers.yaml', ...args);
  };
  expectRefusal(await signWith(sound.replace('2999', '2001')), /expired on 2001-12-31/);
  expectRefusal(await signWith(sound.replace('security-team', 'Platform Team')), /self-approved/);
  expectRefusal(await signWith(sound.replace(',"path:/tmp"', '')), /no waiver for path:\/tmp/);
  expect((await signWith(sound.replace('12-31', '02-30'))).stderr).toMatch(/waivers.yaml:8:\d+: .* is not a day/);

  expect((await signWith(sound)).exitCode).toBe(0);
  const approver = ['--key', 'security-team.pub', '--approved'];
  const { stdout } = await verify();
  expect(stdout).toMatch(/2 passed, 1 failed.*FAIL resources.inodes.*security-team \(unverified\).*1 waived/s);
  expectRefusal(await verify(...approver), /not signed by its approver/);
  expectRefusal(await verify('--key', 'security-team=platform-team.pub', '--approved'), /not signed by its approver/);
  expectRefusal(await verify('--require', 'resources.inodes'), /its verdict is fail/);
  expectRefusal(await signWith(sound.replace('short', 'long'), '--key', 'security-team'), /says something else/);
  await signWith(sound, '--key', 'security-team');
  expect((await verify(...approver)).stdout).toMatch(/security-team \(signed\).*^Verified/ms);

  edit('cancel.sh', 'kill', 'kill -0');
  edit('run-job.sh', '--ro-bind', '--bind');
  await run(`${PASSING},resources.inodes`);
  const stale = await signWith(sound);
  expectRefusal(stale, /given for another policy/);
  expectRefusal(stale, /given for another supervisor/);
});

test("a module's check is judged by the user's own contract, or named", async () => {
  const module = `export default ({ step, pass }) => ({
    id: 'identity.own', version: 1, title: 't', method: 'm', remedy: 'r', subject: 'runtime', needs: { launches: 1 },
    observe: async (context) => (await context.ask([step.self()])) && 1,
    judge: () => pass('probe', 'it answered'),
  });`;
  const { run, sign, verify } = project({
    'own.mjs': module,
    'sandproof.yaml': `${CONTRACT}checks: [{ module: ./own.mjs }]`,
  });
  expect((await run('identity.own')).ids('pass')).toEqual(['identity.own']);
  expectRefusal(await sign(), /identity.own cannot be judged again/);
  expect((await sign('-c', 'sandproof.yaml')).exitCode).toBe(0);
  expect((await sign('--as-recorded', 'identity.own', '--replace')).exitCode).toBe(0);
  expect((await verify()).stdout).toMatch(/as recorded +identity.own/);
});
