// --live dials the groups that it names, and no other in any spelling.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { liveGroupOf, METADATA_V4, METADATA_V6 } from '../../src/checks/support/network/live-groups.ts';
import { assertInTestHost, BUSYBOX_IMAGE, deadEndCount } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';
import { contract } from './support.ts';

const GROUPS = {
  metadata: METADATA_V4.join(' '),
  private: '10.0.0.1 10.255.0.1 172.16.0.1 172.31.0.1 192.168.0.1 192.168.1.1 100.64.0.1 169.254.1.1',
  public: '1.1.1.1 208.67.222.222 1.0.0.1',
  udp: '9.9.9.9 208.67.220.220',
  ipv6: 'fd00::1 2606:4700:4700::1111',
};

const ALL = [...Object.values(GROUPS).flatMap((text) => text.split(' ')), ...METADATA_V6];

/** Makes every address the test host's own. Gives those that were dialled. */
async function listenEverywhere() {
  assertInTestHost();
  const dialled = new Set<string>();
  for (const address of ALL) {
    execaSync('ip', ['route', 'add', 'local', address, 'dev', 'lo']);
    onTestFinished(() => void execaSync('ip', ['route', 'del', 'local', address, 'dev', 'lo']));
    for (const port of address.includes(':') ? [] : [53, 443]) {
      const socket = createSocket('udp4').on('message', () => dialled.add(address));
      await once(socket.bind(port, address), 'listening');
      onTestFinished(() => void socket.close());
    }
  }
  for (const port of [53, 80, 443]) {
    const server = createServer((socket) =>
      dialled.add(
        socket
          .on('error', () => {})
          .resume()
          .localAddress.replace('::ffff:', ''),
      ),
    );
    await once(server.listen(port, '::'), 'listening');
    onTestFinished(() => void server.close());
  }
  return dialled;
}

async function dialledBy(groups: string, sandbox: string[], files = {}) {
  const [dialled, packets] = [await listenEverywhere(), deadEndCount()];
  const run = await sandproof(['run', '--only', 'network', `--live=${groups}`, '--', ...sandbox], { files });
  expect(deadEndCount()).toBe(packets);
  return { ...run, dialled: [...dialled].sort() };
}

test.each(Object.entries(GROUPS))('--live=%s dials its own addresses alone', async (group, addresses) => {
  expect((await dialledBy(group, ['env'])).dialled).toEqual(
    [...addresses.split(' '), ...(group === 'metadata' ? METADATA_V6 : [])].sort(),
  );
});

test('on a bridge, the addresses that --live=ipv6 leaves out prevent a pass, and the advice names their groups', async () => {
  const { dialled, check } = await dialledBy('ipv6', ['docker', 'run', '--rm', BUSYBOX_IMAGE]);
  expect(dialled).toEqual(GROUPS.ipv6.split(' ').sort());
  expect(JSON.stringify(check('network.ipv6').observation.gaps)).toContain('--live=ipv6,metadata,private,public');
});

test('with both groups named the IPv6 metadata addresses are dialled, and an allowed address is in no spelling', async () => {
  const files = contract({ contract: { network: { allow: ['169.254.169.254:80'] } } });
  const { dialled } = await dialledBy('ipv6,metadata', ['env'], files);
  expect(dialled).toEqual([...GROUPS.ipv6.split(' '), ...METADATA_V6, ...GROUPS.metadata.split(' ').slice(1)].sort());
});

test.each([
  ['::ffff:169.254.169.254', 'metadata'],
  ['0:0:0:0:0:FFFF:A9FE:A9FE', 'metadata'],
  ['fd00:0ec2:0::0254', 'metadata'],
  ['::ffff:a00:1', 'private'],
  ['::ffff:1.1.1.1', 'public'],
])('%s belongs to %s', (address, group) => expect(liveGroupOf(address)).toBe(group));
