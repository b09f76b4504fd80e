import { readdirSync, readFileSync, statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { asOrdinaryUser, BUSYBOX_IMAGE, deadEndCount, EMPTY_IMAGE, ORDINARY_USER, sendControlPacket } from './index.ts';

const run = ([program, ...args]) => execa(program, args, { reject: false });
const json = async (words) => JSON.parse((await run(words)).stdout);

test('the only way out is a veth into a namespace with no address', async () => {
  const links = await json(['ip', '-json', '-details', 'link']);
  const others = links.filter((link) => link.ifname !== 'lo' && !['veth', 'bridge'].includes(link.linkinfo?.info_kind));
  expect(others.filter((link) => link.flags.includes('UP'))).toEqual([]);
  for (const family of ['-4', '-6']) {
    expect(await json(['ip', '-json', family, 'route', 'show', 'default'])).toMatchObject([{ dev: 'dead-end' }]);
  }
  expect((await json(['ip', '-json', '-n', 'dead-end', 'address'])).flatMap((link) => link.addr_info)).toEqual([]);
});

test.each([4, 6])('a control packet over IPv%i raises the count by one', (family) => {
  const before = deadEndCount();
  sendControlPacket(family);
  expect(deadEndCount()).toBe(before + 1);
});

test('the count stays still while the host idles and a bridged container comes and goes', async () => {
  const before = deadEndCount();
  expect((await run(['docker', 'run', '--rm', BUSYBOX_IMAGE, 'sleep', '1'])).exitCode).toBe(0);
  await sleep(4000);
  expect(deadEndCount()).toBe(before);
});

test('a packet from a bridged container is counted', async () => {
  const before = deadEndCount();
  await run(['docker', 'run', '--rm', BUSYBOX_IMAGE, 'ping', '-c', '1', '-W', '1', '203.0.113.1']);
  expect(deadEndCount()).toBe(before + 1);
});

test('the empty image exists and holds no program', async () => {
  const { exitCode, stderr } = await run(['docker', 'run', '--rm', EMPTY_IMAGE, '/bin/sh']);
  expect([exitCode, stderr]).toEqual([127, expect.stringContaining('no such file')]);
});

test('the ordinary user has a home, and reaches Docker only when let in', async () => {
  const { stdout } = await run([...asOrdinaryUser(), 'sh', '-c', 'touch ~/file && rm ~/file && id -u']);
  expect(Number(stdout)).toBe(ORDINARY_USER.id);
  expect((await run([...asOrdinaryUser(), 'docker', 'ps'])).exitCode).toBe(1);
  expect((await run([...asOrdinaryUser({ docker: true }), 'docker', 'ps'])).exitCode).toBe(0);
});

test('tasks are capped, /tmp is open to all, and orphans are reaped', async () => {
  const hierarchy = readdirSync('/sys/fs/cgroup').includes('pids') ? '/sys/fs/cgroup/pids' : '/sys/fs/cgroup';
  expect(Number(readFileSync(`${hierarchy}/pids.max`, 'utf8'))).toBe(4096);
  expect(statSync('/tmp').mode & 0o7777).toBe(0o1777);
  const { stdout: orphan } = await run(['sh', '-c', 'sleep 0.1 >/dev/null 2>&1 & echo $!']);
  await expect.poll(() => readdirSync('/proc')).not.toContain(orphan);
});
