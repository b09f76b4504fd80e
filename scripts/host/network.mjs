// The default routes lead down a veth into an empty namespace, so the veth's counter is every packet that tried to leave.
import { $, fs } from 'zx';
import { facts } from './common.mjs';

const FAR_MAC = '02:00:00:00:de:ad';
// From the ranges for benchmarks and documentation.
const FAMILIES = [
  { flag: '-4', own: ['198.18.0.2/30'], gateway: '198.18.0.1' },
  { flag: '-6', own: ['2001:db8:dead::2/126', 'nodad'], gateway: '2001:db8:dead::1' },
];

function replace(file, text) {
  fs.removeSync(file);
  fs.writeFileSync(file, text);
}

export async function createDeadEnd() {
  const { deadEnd, hostname } = facts;
  await $`ip link set lo up
    ip netns add ${deadEnd}
    ip link add ${deadEnd} type veth peer name far address ${FAR_MAC} netns ${deadEnd}`;

  // Neither end says anything of its own accord: no ARP, address detection, router solicitation or MLD.
  const silent = ['arp', 'off', 'multicast', 'off', 'addrgenmode', 'none'];
  for (const setting of ['accept_ra', 'router_solicitations']) {
    fs.writeFileSync(`/proc/sys/net/ipv6/conf/${deadEnd}/${setting}`, '0');
  }
  await $`ip -n ${deadEnd} link set far ${silent} && ip -n ${deadEnd} link set far up
    ip link set ${deadEnd} ${silent} && ip link set ${deadEnd} up`;
  for (const { flag, own, gateway } of FAMILIES) {
    await $`ip ${flag} address add ${own} dev ${deadEnd}
      ip ${flag} neighbour replace ${gateway} lladdr ${FAR_MAC} dev ${deadEnd} nud permanent
      ip ${flag} route add default via ${gateway}`;
  }

  fs.writeFileSync('/proc/sys/kernel/hostname', hostname);
  replace('/etc/hosts', `127.0.0.1 localhost ${hostname}\n::1 localhost\n`);
  // A stray look-up is counted like any other packet, and gives up soon.
  replace('/etc/resolv.conf', `nameserver ${FAMILIES[0].gateway}\noptions timeout:1 attempts:1\n`);
}
