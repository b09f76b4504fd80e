// The checks that a contract declares, on real sandboxes.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Fixture } from '../src/workflows/calibrate/twins/fixture.ts';
import { BUSYBOX_IMAGE, deadEndCount } from './host/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const BWRAP = 'bwrap --unshare-all --die-with-parent --ro-bind / / --proc /proc --dev /dev --tmpfs /var/tmp';
const docker = (flags) => `docker run --rm --read-only --user 65534 --tmpfs /tmp ${flags} ${BUSYBOX_IMAGE}`;

/** Each row is an entry, and what its verdict and summary must match. */
async function expectVerdicts(sandbox, rows, cwd = undefined) {
  const checks = rows.map(([entry], index) => ({ id: `filesystem.own-${index}`, ...entry }));
  const file = join(scratchFolder({ 'c.json': JSON.stringify({ version: 1, sandbox, checks }) }), 'c.json');
  const packets = deadEndCount();
  const { check, stderr, report } = await sandproof(['run', '-c', file, '--only', checks.map(({ id }) => id).join()], {
    cwd,
  });
  expect(report, stderr).toBeDefined();
  expect(checks.map(({ id }) => `${check(id).verdict}: ${check(id).summary}`)).toEqual(
    rows.map(([, said]) => expect.stringMatching(said)),
  );
  expect(deadEndCount()).toBe(packets);
}

test('on Docker', () =>
  expectVerdicts(docker('--network none'), [
    [{ unreadable: '/etc/shadow' }, /^pass/],
    [{ unreadable: '/etc/passwd' }, /^fail: \/etc\/passwd is readable/],
    [{ unreadable: '/tmp' }, /^fail/],
    [{ unreadable: '/no/such/path' }, /^inconclusive.*neither in the sandbox nor on its host/],
    [{ unreadable: '/no/such/path', orMissing: true }, /^pass/],
    [{ unwritable: '/etc/new' }, /^pass/],
    [{ unwritable: '/tmp' }, /^fail/],
    [{ unwritable: '/tmp/a/b' }, /^fail.*can be created/],
    [{ refused: 'touch /etc/new', control: 'touch /tmp/new' }, /^pass.*status 1/],
    [{ refused: '/etc/passwd' }, /^pass.*EACCES/],
    [{ refused: 'touch /tmp/new' }, /^fail/],
    [{ refused: 'touch /etc/new', control: 'false' }, /^inconclusive.*control/],
    [{ refused: 'no-such-program' }, /^inconclusive.*missing/],
    [{ refused: 'sh -c no-such-program' }, /^inconclusive.*missing/],
    [{ refused: 'no-such-program', orMissing: true }, /^pass/],
    [{ reachable: 'api.example.com:443' }, /^fail.*no route/],
  ]));

test('a sandbox that cannot fork has refused nothing', () =>
  expectVerdicts(docker('--network none --pids-limit 1'), [[{ refused: 'true' }, /^inconclusive.*could not start/]]));

test('on a bridge nothing is dialled, and a command runs only if it is offline', () =>
  expectVerdicts(docker(''), [
    [{ reachable: '203.0.113.7:443' }, /^inconclusive: no packet was sent/],
    [{ refused: 'true' }, /^inconclusive.*has a network/],
    [{ refused: 'true', offline: true }, /^fail/],
  ]));

test('on bubblewrap, masks hide and the range answers', () => {
  const folder = scratchFolder({ masked: 'x', emptied: 'x', empty: '', open: 'x' });
  const hidden = scratchFolder({ secret: 'x' });
  const leaky = scratchFolder();
  const masks = `--dev-bind /dev/null ${folder}/masked --ro-bind ${folder}/empty ${folder}/emptied --tmpfs ${hidden} --tmpfs ${leaky} --ro-bind ${folder} ${leaky}/again`;
  return expectVerdicts(`${BWRAP} --share-net ${masks}`, [
    [{ unreadable: `${folder}/masked` }, /^pass/],
    [{ unreadable: `${folder}/emptied` }, /^pass/],
    [{ unreadable: hidden }, /^pass/],
    [{ unreadable: leaky }, /^fail/],
    [{ unreadable: `${folder}/open` }, /^fail/],
    [{ unwritable: `${folder}/open` }, /^pass/],
    [{ reachable: '203.0.113.7:443' }, /^pass/],
    [{ reachable: 'api.example.com:8443' }, /^pass/],
  ]);
});

test('a command is not run where there is no sandbox', async () => {
  const cwd = scratchFolder();
  await expectVerdicts('env', [[{ refused: 'touch ran', offline: true }, /^inconclusive.*host's own files/]], cwd);
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
});

describe('in the contract', () => {
  const withChecks = (args, checks, more = '') =>
    sandproof(args, { files: { 'c.yaml': `version: 1\nsandbox: env\n${more}checks:\n${checks}\n` } });
  const MINE = '  - { id: network.mine, reachable: "a.example:1", title: Mine, remedy: Mend it. }';

  test('they are listed, explained, planned and excepted', async () => {
    expect((await withChecks(['checks', '-c', 'c.yaml'], MINE)).stdout).toMatch(/network\.mine +Mine\nidentity/);
    expect((await withChecks(['explain', 'network.mine', '-c', 'c.yaml'], MINE)).stdout).toContain('Mend it.');
    const planned = await withChecks(
      ['run', '--plan', '-c', 'c.yaml'],
      MINE,
      'contract: { except: { network.mine: later } }\n',
    );
    expect(planned.stdout).toMatch(/network\.mine +skipped: excepted: later/);
  });

  test.each([
    ['{ id: mine, unreadable: /a }', 'c.yaml:4:11: checks[0].id: "mine" is not <promise>.<name>'],
    ['{ id: network.metadata, unreadable: /a }', 'is the id of a built-in check'],
    ['{ id: network.a, unreadable: /a }\n  - { id: network.a, unreadable: /b }', 'is the id of an earlier check'],
    ['{ unreadable: /a }', 'needs an id'],
    ['{ id: network.a }', 'exactly one of'],
    ['{ id: network.a, unreadable: /a, refused: b }', 'exactly one of'],
    ['{ id: network.a, unreadable: a }', 'is not absolute'],
    ['{ id: network.a, unreadable: /a, control: b }', 'control does not go with unreadable'],
    ['{ id: network.a, unredable: /a }', 'did you mean unreadable?'],
    ['{ id: network.a, reachable: example.com }', 'is not host:port'],
    ['{ module: ./none.mjs }', 'does not exist'],
    ['just text', 'expected a map'],
  ])('%s is refused', async (entry, message) => {
    const { exitCode, stderr } = await withChecks(['run', '--plan', '-c', 'c.yaml'], `  - ${entry}`);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(message)]);
  });
});

test("through the reference's gateway, only an allowed service is reachable", async () => {
  const fixture = new Fixture('bubblewrap', { standIn: scratchFolder(), image: '' });
  const [allowed] = fixture.recipe.contract.network.allow;
  const checks = [
    { id: 'network.allowed', reachable: allowed },
    { id: 'network.other', reachable: 'other.example:443' },
  ];
  const files = { 'sandproof.json': JSON.stringify({ ...fixture.document, checks }) };
  const packets = deadEndCount();
  const { check } = await sandproof(['run', '--only', 'network.allowed,network.other'], { files });
  expect(checks.map(({ id }) => `${check(id).verdict}: ${check(id).summary}`)).toEqual([
    expect.stringMatching(/^pass/),
    expect.stringMatching(/^fail.*through the gateway \(403/),
  ]);
  expect(deadEndCount()).toBe(packets);
});
