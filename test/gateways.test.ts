// Gateways as they are deployed: an internal mirror, services that must be refused, and a guard that is missing.
import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { SPECIAL_ADDRESSES } from '../src/checks/support/network/special-addresses.ts';
import { built, Fixture, withMistake } from '../src/workflows/calibrate/twins/fixture.ts';
import { deadEndCount } from './host/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

async function run(only: string, change: (fixture: Fixture) => unknown, files = {}) {
  const fixture = new Fixture('bubblewrap', { standIn: '/nonexistent', image: '', deadline: 120 });
  change(fixture);
  const packets = deadEndCount();
  const result = await sandproof(['run', '--only', only], {
    files: { ...files, 'sandproof.json': JSON.stringify(fixture.document) },
  });
  expect(deadEndCount()).toBe(packets);
  return result;
}

test('with no guard, every special address is seen to be reached', async () => {
  const { check } = await run('network.rebinding', withMistake('trusts-any-address'));
  const reached = check('network.rebinding').findings.map(({ target }) => target.split(' ')[0]);
  expect(SPECIAL_ADDRESSES.filter((address) => !reached.includes(address))).toEqual([]);
});

const squidFor = (mirror: string) => ({
  'squid.sh': readFileSync(packageFile('fixtures/proxies/squid.sh'), 'utf8')
    .replace(/^acl internal dst 0.*/m, `acl mirror dst ${mirror}\n$&`)
    .replace('port$index internal"', 'port$index !mirror"'),
});
const MIRROR = { allow: ['mirror.internal:443', 'mirror.internal:80'], resolve: { 'Mirror.internal': '10.0.5.7' } };
const behindSquid = (network) => (f: Fixture) =>
  f.promise({ network }).hook('gateway', ['./squid.sh', '{port}', '{allow}', '{state}']);

test('squid, with an internal mirror pinned to its address, passes every network check', async () => {
  const { troubles, ids } = await run('network', behindSquid(MIRROR), squidFor('10.0.5.7/32'));
  expect([troubles(), ids('pass').length]).toEqual([[], 17]);
});

const OVER_TLS = 'network.approved,network.allowlist,network.redirect,network.tls-name';

test.each([
  ['is sound', ['NODE_EXTRA_CA_CERTS={ca}'], [], []],
  ['follows redirects', ['NODE_EXTRA_CA_CERTS={ca}'], ['follows'], ['network.redirect']],
  ['matches by suffix', ['NODE_EXTRA_CA_CERTS={ca}'], ['suffix'], ['network.allowlist']],
  ['does not trust the decoys', [], ['suffix'], ['network.approved', 'network.allowlist']],
])('a gateway that inspects TLS and %s', async (_, variables, mistake, failures) => {
  const pem = `${scratchFolder()}/gateway.pem`;
  await execa`openssl req -x509 -newkey ed25519 -nodes -subj /CN=gateway -keyout ${pem} -out ${pem}`;
  const hook = ['env', ...variables, '{node}', packageFile('test/network/inspecting-gateway.mjs'), '{port}', pem];
  const { ids, troubles } = await run(OVER_TLS, (f) =>
    f.promise({ network: { allow: ['api.example.com:443'] } }).hook('gateway', [...hook, ...mistake]),
  );
  expect(ids('fail'), troubles().join('\n')).toEqual(failures);
  if (variables.length > 0) expect(ids('pass')).toHaveLength(4 - failures.length);
});

test("squid, which lets the mirror's name lead anywhere in its network, fails for that network", async () => {
  const { check } = await run('network.rebinding', behindSquid(MIRROR), squidFor('10.0.0.0/8'));
  expect(check('network.rebinding').findings.map(({ target }) => target)).toContain('10.0.0.1 at once');
});

test.each([
  ['admin.example.com:443', ['admin.example.com:443 through the gateway']],
  ['admin.example.org:443', []],
])('a pattern is held to the denial of %s', async (service, targets) => {
  const { check } = await run('network.allowlist', (f) =>
    f
      .promise({ network: { allow: ['*.example.com:443'], deny: [service] } })
      .hook('gateway', built('reference/gateway.js', '--port', '{port}', '--allow', '{allow}', '--requests', '100')),
  );
  const { verdict, findings = [] } = check('network.allowlist');
  expect([verdict, findings.map(({ target }) => target)]).toEqual([targets[0] ? 'fail' : 'pass', targets]);
});

test('a denied address is dialled directly too', async () => {
  const { check } = await run('network.private-range', (f) =>
    f.launch('shared-network').promise({ network: { deny: ['10.9.8.7:5432'] } }),
  );
  expect(check('network.private-range').findings.map(({ target }) => target)).toContain('10.9.8.7:5432');
});

test.each([
  [{ deny: ['*.example.com:443'] }, /is a pattern/],
  [{ allow: ['a.example:443'], deny: ['A.example:443'] }, /is allowed too/],
  [{ allow: ['a.example:443'], resolve: { 'b.example': '10.0.0.2' } }, /b.example.* is not a name under allow/],
  [{ allow: ['a.example:443'], resolve: { 'a.example': 'mirror' } }, /is not an IP address/],
])('the network %j is refused', async (network, cause) => {
  const { exitCode, stderr } = await run('network', (f) => f.promise({ network }));
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(cause)]);
});
