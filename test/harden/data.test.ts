// harden on stand-ins for data that matters: it changes none of it, and loses no result.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PODMAN, usePodman } from '../engines/podman.ts';
import { docker } from '../engines/support.ts';
import { contract, hardened, imageWith, JAIL, removeAfterwards } from '../harm/support.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE, ORDINARY_USER } from '../host/index.ts';
import { pythonImage } from '../host/python-image.ts';
import { finish, inventory, sandproof, scratchFolder, start } from '../support/sandproof.ts';
import { allowanceIn, digestOf, hardening, laidOut, QUICK } from './support.ts';

usePodman();

const declaring = (...mounts: string[]) => ({ files: contract({ contract: { mounts } }) });

/** Hardens the line, and sees that the data is as it was. */
async function keeping(data: string, jobs: string[], line: string[], options = {}, flags = QUICK) {
  const before = digestOf(data);
  const run = await hardening(jobs, line, options, flags);
  expect(digestOf(data), run.said).toBe(before);
  return run;
}

test('a mount inside another stays, and what lies below it is not deleted', async () => {
  const top = laidOut({ 'data/cache/only-copy': '1', 'cache/old': '2' });
  const line = hardened('-v', `${top}/data:/data`, '-v', `${top}/cache:/data/cache`);
  const run = await keeping(top, ['rm -rf /data/cache/*'], line, declaring(`${top}/data`));
  expect(run.stderr.split('\n')[0]).toMatch(/copies.*over the network.* is real/);
  expect(run.read('command')).toContain(`${top}/cache:/data/cache `);
  expect(run.stdout).toMatch(/NEEDED +Your jobs need the mount/);
  expect(run.read('baseline.json')).toContain(`${top}/cache:/data/cache`);
  expect(run.read('baseline.json') + run.read('report.json')).not.toContain('copies-');
});

test('a mirror keeps the folder that it reads, and the printed lines allow it', async () => {
  const top = laidOut({ 'src/index.html': 'new', 'site/index.html': 'old' });
  const line = hardened('-w', '/src', '-v', `${top}/src:/src:ro`, '-v', `${top}/site:/site`);
  const job = 'rm -rf /site/*; cp -r . /site/ 2>/dev/null; true';
  const run = await keeping(top, [job], line, declaring(`${top}/site`));
  expect(run.read('command')).toContain(`${top}/src:/src:ro`);
  expect(allowanceIn(run.stdout)).toEqual({ mounts: [`${top}/src`] });
});

test('an unnamed volume that shows a host folder is copied, and never filled', async () => {
  const top = laidOut({ file: '1' });
  const line = hardened(`--mount=type=volume,dst=/d,volume-opt=type=none,volume-opt=o=bind,volume-opt=device=${top}`);
  const run = await keeping(top, ['rm /d/file'], line);
  expect(run.stdout, run.said).toMatch(/NEEDED .* at \/d\s+It stays, since the jobs write to it/);
  expect(JSON.parse(run.read('report.json')).inventory.mounts).toContainEqual(
    expect.objectContaining({ point: '/d', fillable: false }),
  );
});

test.each([
  ['names it', 'mkdir -p /tmp/out; cp -u /in/a /tmp/out/a'],
  ['does not', 'sh /in/copy'],
])('the output of a job that is up to date, and %s, stays writable', async (_, job) => {
  const top = laidOut({ 'in/a': '1', 'in/copy': 'mkdir -p /tmp/out; cp -u /in/a /tmp/out/a', 'out/a': '1' });
  const line = hardened('-v', `${top}/in:/in:ro`, '-v', `${top}/out:/tmp/out`);
  const run = await keeping(top, [job], line, declaring(`${top}/in`));
  expect(run.read('command'), run.said).toContain(`${top}/out:/tmp/out `);
  expect(run.stdout).toContain('NEEDED');
});

test('with no job, a mount that the entrypoint mirrors is not removed', async () => {
  const top = laidOut({ 'src/index.html': 'same', 'site/index.html': 'same' });
  const script = 'cmp -s /src/index.html /site/index.html || rm -f /site/index.html; exec "$@"';
  const image = await imageWith(`ENTRYPOINT ${JSON.stringify(['sh', '-c', script, 'sh'])}`);
  const line = hardened('-v', `${top}/src:/src:ro`, '-v', `${top}/site:/site`).with(-1, image);
  const run = await keeping(top, [], line, declaring(`${top}/site`));
  expect(run.read('command')).toContain(`${top}/src:/src:ro`);
});

test.each([
  ['a result', 'mkdir -p /tmp/out && echo x >/tmp/out/r', ''],
  ['a file that it can do without', 'cat /tmp/out/deep/er/settings || true', ':ro'],
  ['a listing', 'ls /tmp/out; true', ':ro'],
])('a mount that a job uses for %s is not removed', async (_, job, mode) => {
  const top = laidOut({ 'out/deep/er/settings': '1', 'unused/file': '2' });
  const run = await keeping(top, [job], hardened('-v', `${top}/out:/tmp/out${mode}`, '-v', `${top}/unused:/unused`));
  expect(run.read('command')).toContain(`${top}/out:/tmp/out${mode} `);
  expect(run.read('command')).not.toContain('/unused');
  expect(allowanceIn(run.stdout).mounts).toEqual([`${top}/out`]);
});

test.each([
  [0o755, 'echo 1 >/workspace/result', '1000:1000'],
  [0o755, 'echo 1 >/workspace/result; true', '1000:1000'],
  [0o777, 'echo 1 >/workspace/result', '65534:65534'],
])('a workspace of mode %i, with the job %s, gets the user %s and works when it is empty', async (mode, job, user) => {
  const top = laidOut({ 'ws/': '' });
  execSync(`chown 1000:1000 ws && chmod ${mode.toString(8)} ws`, { cwd: top });
  const line = ['docker', 'run', '--rm', '-v', `${top}/ws:/workspace`, BUSYBOX_IMAGE];
  const run = await keeping(top, [job], line, declaring(`${top}/ws`));
  expect([run.exitCode, run.stdout.includes('CONFLICT')], run.said).toEqual([0, false]);
  expect(run.read('command')).toMatch(new RegExp(`(?=.*--user=${user} )(?=.*--cap-drop=ALL)`));
  await run.job(`sh -c '${job}'`);
  expect(readFileSync(`${top}/ws/result`, 'utf8')).toBe('1\n');
});

test("Debian's Python reads a CSV and writes beside it, as the workspace's owner, and the gate works as printed", async () => {
  const top = laidOut({ 'ws/table.csv': 'n\n1\n2\n' });
  execSync('chown -R 1000:1000 ws && chmod -R go-w ws && chmod 700 .', { cwd: top });
  const job = `python3 -c 'import csv; open("/workspace/sum", "w").write(str(sum(int(r["n"]) for r in csv.DictReader(open("/workspace/table.csv")))))'`;
  const except = { tenancy: 'one workspace', 'resources.disk': "the host's", 'resources.inodes': "the host's" };
  const files = contract({ contract: { mounts: [`${top}/ws`], except } });
  const run = await keeping(
    top,
    [job],
    ['docker', 'run', '--rm', '-v', `${top}/ws:/workspace`, pythonImage()],
    { files },
    [],
  );
  expect(run.exitCode, run.said).toBe(0);
  expect(run.read('command')).toContain('--user=1000:1000');
  expect((await run.gate()).stdout).toContain('The gate passes: no drift');
  expect(readFileSync(`${top}/ws/sum`, 'utf8')).toBe('3');
}, 400_000);

test.each([
  ['docker', ['docker'], []],
  ['docker, for an ordinary user,', ['docker'], asOrdinaryUser({ docker: true })],
  ['podman', PODMAN, []],
])('on %s a job gets a copy of a volume, with its owners and modes', async (_, client, prefix) => {
  const engine = (words: string) => execSync(`${client.join(' ')} ${words}`, { encoding: 'utf8' });
  const inside = (script: string) =>
    engine(`run --rm --network=none -v precious:/v ${BUSYBOX_IMAGE} sh -c '${script}'`);
  inside('echo 1 >/v/file; chown 1000:7 /v /v/file; chmod 640 /v/file; chmod 750 /v');
  const job = '[ "$(stat -c %u:%g:%a /v /v/file | xargs)" = "1000:7:750 1000:7:640" ] && rm /v/file';
  const run = await hardening(
    [job],
    [...client, 'run', '--rm', '--user=1000', '-v', 'precious:/v', BUSYBOX_IMAGE],
    { prefix },
    QUICK,
  );
  const kept = inside('cat /v/file');
  engine('volume rm precious');
  expect(kept).toBe('1\n');
  expect(allowanceIn(run.stdout).mounts, run.said).toEqual(['/v']);
});

test("an ordinary user's harden copies root's files, and removes those that the job made", async () => {
  const top = laidOut({ 'ws/private/file': '1' });
  execSync('chmod 700 ws/private', { cwd: top });
  const [cwd, before] = [scratchFolder(), inventory()];
  const job = '[ $(stat -c %u /ws/private) = 0 ] && rm /ws/private/file && mkdir -m 700 /ws/new && touch /ws/new/file';
  const line = hardened('--user=0', '-v', `${top}/ws:/ws`);
  const run = await keeping(top, [job], line, { cwd, prefix: asOrdinaryUser({ docker: true }) });
  expect(run.read('command'), run.said).toContain(`${top}/ws:/ws `);
  expect(inventory()).toMatchObject({ files: before.files, containers: before.containers });
});

test('with bubblewrap, a link in the data leads no copy and no job to what it names', async () => {
  const top = laidOut({ 'ws/file': '1', 'other/file': '2' });
  execSync(`ln -s ${top}/other ws/link && chown -hR ${ORDINARY_USER.id} ws && chmod -R go-w ws`, { cwd: top });
  const job = `test -L ${top}/ws/link && rm -f ${top}/ws/link/* ${top}/ws/file`;
  const run = await keeping(
    top,
    [job],
    [...JAIL.filter((word) => word !== '--unshare-all'), '--bind', `${top}/ws`, `${top}/ws`],
    declaring(`${top}/ws`),
  );
  expect(run.read('command'), run.said).toContain(`--reuid=${ORDINARY_USER.id} `);
});

test('copies stand below a folder of mode 0700, and clean removes them after SIGKILL', async () => {
  const top = laidOut({ 'ws/file': '1' });
  const started = start(['harden', '--try', 'touch /ws/begun; sleep 20', '--', ...hardened('-v', `${top}/ws:/ws`)]);
  const copies = () => execSync('find /tmp/sandproof-* -name begun 2>/dev/null; true', { encoding: 'utf8' }).trim();
  await expect.poll(copies, { timeout: 60_000 }).not.toBe('');
  expect(execSync(`stat -c %a ${/^.*copies-\w+/.exec(copies())[0]}`, { encoding: 'utf8' })).toBe('700\n');
  started.child.kill('SIGKILL');
  await finish(started);
  expect((await sandproof(['clean'])).exitCode).toBe(0);
  expect([copies(), readdirSync(join(started.cwd, 'hardened')), readdirSync(`${top}/ws`)]).toEqual(['', [], ['file']]);
});

test.each([
  ['a home', () => homedir(), 'home folder'],
  ['the temporary folder', () => '/tmp', 'would lie inside it'],
  [
    'too much',
    () => execSync('truncate -s 2G big && pwd', { cwd: scratchFolder(), encoding: 'utf8' }).trim(),
    'larger than 1 GiB',
  ],
])('no job runs on %s, and a sample takes its place', async (_, folder, why) => {
  const [real, sample] = [folder(), laidOut({ file: '1' })];
  const line = hardened('--user=0', '-v', `${real}:/data`);
  const refused = await hardening(['touch /data/made'], line, {}, QUICK);
  expect([refused.exitCode, existsSync(join(refused.cwd, 'hardened'))]).toEqual([2, false]);
  expect(refused.stderr).toMatch(new RegExp(`${why}.*--sample /data=FOLDER`));
  const run = await keeping(
    sample,
    ['rm /data/file && touch /data/made'],
    line,
    { cwd: scratchFolder({}, '/var/tmp') },
    [...QUICK, '--sample', `/data=${sample}`],
  );
  expect(run.read('command'), run.said).toContain(`${real}:/data `);
  expect(existsSync(join(real, 'made'))).toBe(false);
});

test("no job runs on the host's whole root", async () => {
  const top = laidOut({ file: '1' });
  const run = await keeping(
    top,
    [`rm ${top}/file`],
    'bwrap --unshare-all --bind / / --proc /proc --dev /dev'.split(' '),
  );
  expect([run.exitCode, run.stderr]).toEqual([2, expect.stringContaining("this machine's whole root")]);
});

test('a job of two lines is two commands in a run too, and the plan lists it', async () => {
  const top = laidOut({ 'data/tmp/old': '1', 'data/kept': '2' });
  const jobs = { tidy: 'rm -rf /srv/data/tmp\nls /srv/data/*', failing: 'echo x\nfalse' };
  const [options, line] = [{ files: contract({ jobs }) }, ['--', ...hardened('-v', `${top}/data:/srv/data`)]];
  const { check } = await sandproof(['run', '--only', 'resources.jobs', ...line], options);
  expect(check('resources.jobs').findings.map(({ target }) => target)).toEqual(['failing']);
  expect(readdirSync(`${top}/data`)).toEqual(['kept']);
  expect((await sandproof(['run', '--plan', ...line], options)).stdout).toMatch(
    /job +tidy: sh -ec .*ls \/srv\/data\/\*.*job +failing:/s,
  );
});

test('a Compose volume that does not exist yet is not left behind, and a long mount becomes read-only', async () => {
  const top = laidOut({ 'in/file': '1' });
  removeAfterwards('volume', 'fresh_out');
  const project = `name: fresh
services:
  job:
    image: ${BUSYBOX_IMAGE}
    network_mode: none
    volumes: [{ type: bind, source: ./in, target: /in }, "out:/out"]
volumes: { out: {} }
`;
  writeFileSync(`${top}/compose.yaml`, project);
  const run = await keeping(`${top}/in`, ['cp /in/file /out/'], ['docker-compose', 'run', '--rm', 'job'], { cwd: top });
  expect(await docker('volume', 'ls', '--quiet')).not.toContain('fresh_out');
  expect((await run.job(`sh -c 'cp /in/file /out/ && ! touch /in/new'`)).exitCode, run.said).toBe(0);
}, 400_000);
