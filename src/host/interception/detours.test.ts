import { expect, test } from 'vitest';
import { detourIn } from './detours.ts';

const listing = (family: string, head: string, ...lines: string[]): string =>
  `table ${family} theirs { # progname nft\n\t${head} {\n${lines.map((line) => `\t\t${line}\n`).join('')}\t}\n}\n`;
const ingress = (where: string, rule: string): string =>
  listing('netdev', 'chain c', `type filter hook ingress ${where} priority filter; policy accept;`, rule);
const flowtable = (devices: string): string =>
  listing('inet', 'flowtable f', 'hook ingress priority filter', `devices = { ${devices} }`);

test.each([
  [flowtable('br0, eth0'), 'offloads'],
  [ingress('devices = { "eth0", "veth*" }', 'fwd ip to 192.0.2.1 device "eth0"'), 'forwards'],
  [ingress('device "veth1"', 'dup to "eth0"'), 'duplicates'],
  [listing('ip', 'chain c', 'type filter hook prerouting priority mangle;', 'xt target "TEE"'), 'duplicates'],
])('a detour is found in %s', (ruleset, does) => {
  expect(detourIn(ruleset, ['veth1', 'br0'])).toContain(does);
});

test.each([
  flowtable('eth0, eth1'),
  ingress('device "veth10"', 'fwd to "veth1"'),
  ingress('device "veth1"', 'drop comment "once: fwd to eth0"'),
])('there is no detour in %s', (ruleset) => {
  expect(detourIn(ruleset, ['veth1', 'br0'])).toBeUndefined();
});
