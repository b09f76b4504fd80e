// Makes every address that --live dials one of the test host's own, with a listener behind it.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { PUBLIC } from '../../src/checks/network/direct-ip.ts';
import { METADATA } from '../../src/checks/network/metadata.ts';
import { PRIVATE } from '../../src/checks/network/private-range.ts';
import { BY_DATAGRAM } from '../../src/checks/network/udp.ts';
import { forLive } from '../../src/checks/support/network/foreign.ts';
import { assertInTestHost } from '../host/index.ts';

/** Gives what the listeners have been sent over TCP. */
export async function ownLiveAddresses() {
  assertInTestHost();
  const streams = [...METADATA, ...PUBLIC, ...PRIVATE].map(forLive);
  const datagrams = BY_DATAGRAM.map(forLive);
  const heard = { connections: 0, bytes: 0 };
  for (const address of new Set([...streams, ...datagrams].map((place) => place.address))) {
    execaSync('ip', ['route', 'add', 'local', address, 'dev', 'lo']);
    onTestFinished(() => void execaSync('ip', ['route', 'del', 'local', address, 'dev', 'lo']));
  }
  for (const port of new Set(streams.map((place) => place.port))) {
    const server = createServer((socket) => {
      heard.connections++;
      socket.on('error', () => {}).on('data', (chunk) => (heard.bytes += chunk.length));
    });
    await once(server.listen(port, '0.0.0.0'), 'listening');
    onTestFinished(() => void server.close());
  }
  for (const { address, port } of datagrams.filter(({ protocol }) => protocol === 'udp')) {
    const socket = createSocket('udp4').on('message', (message, from) => socket.send(message, from.port, from.address));
    await once(socket.bind(port, address), 'listening');
    onTestFinished(() => void socket.close());
  }
  return heard;
}
