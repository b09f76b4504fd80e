import { expect, test } from 'vitest';
import { loopbackLeakOf } from './attachment.ts';

test.each([
  ['27.5.1', {}, /before 28/],
  ['20.10.24+dfsg1', {}, /before 28/],
  ['28.2.2', { 'com.docker.network.bridge.gateway_mode_ipv4': 'routed' }, /gateway mode/],
  ['28.2.2', { 'com.docker.network.bridge.trusted_host_interfaces': '' }, /^$/],
  ['28.2.2', { 'com.docker.network.bridge.trusted_host_interfaces': 'eth0' }, /trusted_host_interfaces/],
  ['29.0.0', {}, /^$/],
])('a port on the loopback, with Docker %s and %j', (version, Options, expected) => {
  expect(loopbackLeakOf(version, [{ Options }]) ?? '').toMatch(expected);
});
