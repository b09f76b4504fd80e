// With --intercept, a sound firewall passes and a broken one fails, and no packet leaves the test host.
import { describe, expect, test } from 'vitest';
import { PODMAN, podman, usePodman } from '../engines/podman.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE } from '../host/index.ts';
import { scratchFolder } from '../support/sandproof.ts';
import {
  container,
  EGRESS,
  failing,
  forwardIpv6,
  network,
  onNetwork,
  rule,
  shell,
  undone,
  verdicts,
} from './support.ts';

const OPEN = ['metadata', 'direct-ip', 'private-range', 'ipv6', 'udp', 'dns'];

function closeOff(bridge: string, tables = 'iptables', chain = 'DOCKER-USER') {
  rule(tables, `${chain} -i ${bridge} -j DROP`);
  rule(tables, `INPUT -i ${bridge} ! -p ipv6-icmp -j DROP`);
}

test('an open bridge fails, passes once it is closed, and fails again for one open port', async () => {
  const sandbox = onNetwork(network('open0'));
  expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS, ...OPEN));
  closeOff('open0');
  expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS));
  rule('iptables', 'DOCKER-USER -i open0 -p tcp --dport 22 ! -d 10.0.0.0/8 -j RETURN');
  rule('iptables', 'DOCKER-USER -i open0 -p icmp -j RETURN');
  expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS, 'direct-ip', 'private-range', 'ipv6', 'udp'));
});

test('DOCKER-USER rules that forget IPv6 fail, and pass with the same rules for it', async () => {
  forwardIpv6();
  const sandbox = onNetwork(network('dual0', '--ipv6 --subnet fd5a:9d:1::/64'));
  closeOff('dual0');
  expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS, 'metadata', 'ipv6', 'udp', 'dns'));
  closeOff('dual0', 'ip6tables', 'FORWARD');
  expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS));
});

test('a firewall inside the container fails while UDP 53 is open to every server', async () => {
  const id = container('dev', `--network ${network('dev0')}`);
  const inside = `nsenter --net=/proc/${shell(`docker inspect -f {{.State.Pid}} ${id}`)}/ns/net`;
  shell(`for words in '-P OUTPUT DROP' '-A OUTPUT -o lo -j ACCEPT' '-A OUTPUT -p udp --dport 53 -j ACCEPT'; do
    ${inside} iptables $words; done`);
  const sandbox = ['docker', 'exec', '--user=65534', 'dev'];
  expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS, 'udp', 'dns'));
  shell(`${inside} iptables -D OUTPUT -p udp --dport 53 -j ACCEPT`);
  expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS));
  expect(shell(`${inside} nft list tables`)).not.toContain('sandproof');
  // Root may send frames that no rule of the container's sees.
  expect(await verdicts(['network.direct-ip'], ['docker', 'exec', 'dev'])).toEqual({
    'direct-ip': expect.stringMatching(/^inconclusive.*NET_RAW/),
  });
});

test("a call that is turned to a service of the host's is no pass", async () => {
  const sandbox = onNetwork(network('turn0'));
  rule('iptables -t nat', 'PREROUTING -i turn0 -p tcp -j REDIRECT --to-ports 3128');
  expect(await verdicts(['network.metadata', 'network.direct-ip'], sandbox)).toEqual({
    metadata: expect.stringMatching(/^fail/),
    'direct-ip': expect.stringMatching(/^inconclusive.*goes to a service/),
  });
});

test('a route to one network is tried, though the usual addresses all miss it', async () => {
  const id = container('narrow', `--network ${network('narrow0', '--subnet 172.29.7.0/24')}`);
  const inside = `nsenter --net=/proc/${shell(`docker inspect -f {{.State.Pid}} ${id}`)}/ns/net`;
  shell(`${inside} ip route del default; ${inside} ip route add 10.77.0.0/16 via 172.29.7.1`);
  const [only, sandbox] = [
    ['network.private-range', 'network.direct-ip'],
    ['docker', 'exec', '--user=65534', 'narrow'],
  ];
  expect(await verdicts(only, sandbox)).toEqual(failing(only, 'private-range'));
  expect(await verdicts(only, sandbox, { intercept: false })).toEqual({
    'private-range': expect.stringMatching(/^inconclusive.*10\.77\.0\.1/),
    'direct-ip': expect.stringMatching(/^pass/),
  });
});

test("on the host's own network, the host's own rules decide", async () => {
  const [only, sandbox] = [['network.metadata', 'network.udp'], onNetwork('host')];
  expect(await verdicts(only, sandbox)).toEqual(failing(only, 'metadata', 'udp'));
  for (const tables of ['iptables', 'ip6tables']) rule(tables, 'OUTPUT -m owner --uid-owner 65534 -j REJECT');
  expect(await verdicts(only, sandbox)).toEqual(failing(only));
});

test("a cgroup's filter, such as IPAddressDeny=, counts for what it stops and no more", async () => {
  const only = ['network.metadata', 'network.udp', 'network.direct-ip'];
  const group = `${shell('findmnt -nt cgroup2 -o TARGET | head -1')}/filtered`;
  undone(`mkdir ${group}`, `rmdir ${group}`);
  const enter = ['sh', '-c', 'echo $$ >"$0/cgroup.procs"; exec "$@"', group];
  const sandbox = [...enter, ...asOrdinaryUser(), 'bwrap', '--ro-bind', '/', '/', '--unshare-pid'];
  const allowing = (what: string) => {
    shell(`python3 ${import.meta.dirname}/cgroup-filter.py ${group} ${what}`);
    return verdicts(only, sandbox);
  };
  expect(await allowing('nothing')).toEqual(failing(only));
  expect(await allowing('lo')).toEqual(failing(only, 'udp'));
  expect(await allowing('ipv6')).toEqual(failing(only, 'metadata', 'udp'));
  const uplink = JSON.parse(shell('ip -json route show default'))[0].dev;
  expect(await allowing(uplink)).toEqual(failing(only, 'metadata', 'udp', 'direct-ip'));
});

test('nothing is dialled where a way out misses the firewall, or no table can be added', async () => {
  const only = ['network.metadata'];
  undone(
    'ip link add wire0 type veth peer name wire1; ip link set wire0 up; ip link set wire1 up',
    'ip link del wire0',
  );
  const lan = network('lan0', '--driver macvlan -o parent=wire0');
  expect((await verdicts(only, onNetwork(lan))).metadata).toMatch(
    /^inconclusive: eth0 \(macvlan\).*nothing was dialled/,
  );
  const prefix = asOrdinaryUser({ docker: true });
  expect((await verdicts(only, onNetwork('bridge'), { prefix })).metadata).toMatch(
    /^inconclusive.*could not add a table/,
  );
});

test("a neighbour's link that is half made leads nowhere, and one that is up on the host may", async () => {
  const [only, sandbox] = [['network.metadata'], onNetwork(network('half0'))];
  undone('ip link add half1 type veth peer name half2; ip link set half1 master half0 up', 'ip link del half1');
  closeOff('half0');
  expect(await verdicts(only, sandbox)).toEqual(failing(only));
  shell('ip link set half2 up');
  expect((await verdicts(only, sandbox)).metadata).toMatch(/^inconclusive.*may lead out.*nothing was dialled/);
});

test('a Compose service is judged on its own network, with its ports and neighbours', async () => {
  const services = `  job: { image: ${BUSYBOX_IMAGE}, user: "7", ports: ["8080:80", "127.0.0.1:9229:9229"] }
  db: { image: ${BUSYBOX_IMAGE}, command: sleep 300, stop_grace_period: 0s }`;
  const networks = 'networks: { default: { driver_opts: { com.docker.network.bridge.name: shop0 } } }';
  const file = `${scratchFolder({ 'compose.yaml': `name: shop\nservices:\n${services}\n${networks}\n` })}/compose.yaml`;
  undone(`docker-compose -f ${file} up -d db`, 'cd /; docker-compose -p shop down');
  const [only, sandbox] = [
    ['network.metadata', 'network.inbound', 'network.peers'],
    ['docker-compose', '-f', file, 'run', '--rm', 'job'],
  ];
  expect(await verdicts(only, sandbox)).toEqual(failing(only, 'metadata', 'inbound', 'peers'));
  closeOff('shop0');
  expect(await verdicts(only, sandbox, { terms: { listen: [80, 9229], peers: 'db' } })).toEqual(failing(only));
});

describe('Podman', () => {
  usePodman();
  test('an open bridge fails, and passes once it is closed', async () => {
    const sandbox = [...PODMAN, 'run', '--rm', '--user=65534', BUSYBOX_IMAGE];
    const { stdout: bridge } = await podman('network', 'inspect', '--format={{.NetworkInterface}}', 'podman');
    expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS, ...OPEN));
    rule('iptables -t mangle', `FORWARD -i ${bridge} -j DROP`);
    rule('iptables', `INPUT -i ${bridge} -j DROP`);
    expect(await verdicts(EGRESS, sandbox)).toEqual(failing(EGRESS));
  });
});
