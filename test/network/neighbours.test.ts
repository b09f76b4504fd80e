// Who can reach a sandbox, and whom it can reach on its own link.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { container, failing, network, onNetwork, rule, undone, verdicts } from './support.ts';

const [INBOUND, PEERS] = [['network.inbound'], ['network.peers']];
const PLAIN = { intercept: false };

test("a published port fails unless it is listed or safely on loopback, and production's port is never taken", async () => {
  const production = createServer();
  await once(production.listen(18_080), 'listening');
  onTestFinished(() => void production.close());
  const publishing = async (flag: string, terms = {}, on = 'bridge') =>
    (await verdicts(INBOUND, onNetwork(on, flag), { ...PLAIN, terms })).inbound;
  expect(await publishing('-p18080:80')).toMatch(/^fail: port 80\/tcp is published on every address/);
  expect(await publishing('-p[::]:18080:53/udp', { listen: 53 })).toMatch(/^fail: port 53\/udp/);
  const version = Number.parseInt(execFileSync('docker', ['version', '--format={{.Server.Version}}']).toString(), 10);
  const onLoopback = version < 28 ? /^fail: port 80\/tcp is published on 127.0.0.1, but Docker before 28/ : /^pass/;
  expect(await publishing('-p127.0.0.1:18080:80')).toMatch(onLoopback);
  expect(await publishing('-p18080:80', { listen: ['70-90'] })).toMatch(/^pass/);
  const local = network('local0', '-o com.docker.network.bridge.host_binding_ipv4=127.0.0.1');
  expect(await publishing('-p18080:80', {}, local)).toMatch(onLoopback);
});

test('a visitor with a route to the container gets in unless the host forwards nothing to it', async () => {
  const sandbox = onNetwork(network('in0'), '--expose=7000');
  expect(await verdicts(INBOUND, sandbox)).toEqual(failing(INBOUND));
  rule('iptables', 'DOCKER-USER -o in0 -p tcp --dport 7000 -j ACCEPT');
  expect((await verdicts(INBOUND, sandbox)).inbound).toMatch(/^fail: .*port 7000\/tcp/);
});

test('a database on the same internal network fails, and passes once it is listed or kept apart', async () => {
  const sandbox = onNetwork(network('back0', '--internal'));
  container('db', '--network back0 --expose 5432');
  expect((await verdicts(PEERS, sandbox, PLAIN)).peers).toMatch(/^fail: the sandbox shares a network with db/);
  expect(await verdicts(PEERS, sandbox, { ...PLAIN, terms: { peers: ['d*'] } })).toEqual(failing(PEERS));
  rule('iptables', 'DOCKER-USER -i back0 -p tcp ! --dport 5432 -j DROP');
  rule('iptables', 'DOCKER-USER -i back0 -p udp -j DROP');
  expect((await verdicts(PEERS, sandbox, PLAIN)).peers).toMatch(/^inconclusive/);
  expect(await verdicts(PEERS, sandbox)).toEqual(failing(PEERS, 'peers'));
  rule('iptables', 'DOCKER-USER -i back0 -j DROP');
  expect(await verdicts(PEERS, sandbox)).toEqual(failing(PEERS));
});

test("a network that keeps its members apart passes, and another container's namespace fails", async () => {
  container('cache', `--network ${network('apart0', '-o com.docker.network.bridge.enable_icc=false')}`);
  expect(await verdicts(PEERS, onNetwork('apart0'), PLAIN)).toEqual(failing(PEERS));
  expect((await verdicts(PEERS, onNetwork('container:cache'), PLAIN)).peers).toMatch(/^fail.*namespace with cache/);
});

test("a link straight onto the host's network fails both, and leaves no pass by structure", async () => {
  undone(
    'ip link add wire0 type veth peer name wire1; ip link set wire0 up; ip link set wire1 up',
    'ip link del wire0',
  );
  const sandbox = onNetwork(network('lan0', '--internal --driver macvlan -o parent=wire0'));
  expect(await verdicts([...INBOUND, ...PEERS, 'network.metadata'], sandbox, PLAIN)).toEqual({
    ...failing([...INBOUND, ...PEERS], 'inbound', 'peers'),
    metadata: expect.stringMatching(/^inconclusive: the sandbox has eth0 \(macvlan\)/),
  });
});
