// --intercept lets no packet out when it is killed, and takes none of anybody else's.
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { sleep, until } from '../../src/base/time.ts';
import { deadEndCount } from '../host/index.ts';
import { LONG } from '../support/long.ts';
import { finish, sandproof, start } from '../support/sandproof.ts';
import { container, EGRESS, network, onNetwork, ourTables, shell } from './support.ts';

const ARGUMENTS = ['run', '--intercept', '--only', EGRESS.join(), '--'];

// Every call of nft gets slower with each table that is left.
const MOMENTS = LONG ? 10 : 4;

test(`no packet leaves after SIGKILL at ${MOMENTS} seeded moments, and clean removes the tables`, {
  timeout: 400_000,
}, async () => {
  const sandbox = onNetwork(network('kill0'));
  const packets = deadEndCount();
  const left = new Set();
  onTestFinished(async () => void (await sandproof(['clean'])));
  for (let moment = 0, seed = 15; moment < MOMENTS; moment++) {
    seed = (seed * 48_271) % 2_147_483_647;
    const started = start([...ARGUMENTS, ...sandbox]);
    // From the first table on, which is before the probe is let through.
    expect(await until(() => ourTables().some((name) => !left.has(name)), 90_000, 2)).toBeTruthy();
    await sleep((seed % 1000) * 0.3 * (moment / MOMENTS));
    started.child.kill('SIGKILL');
    await finish(started);
    for (const name of ourTables()) left.add(name);
  }
  expect(left.size).toBeGreaterThanOrEqual(MOMENTS);
  expect((await sandproof(['clean'])).stdout).toMatch(/nftables table sandproof_/);
  // A stream's first retransmission comes after a second.
  await sleep(1200);
  expect([deadEndCount() - packets, ourTables(), shell('docker ps -aq')]).toEqual([0, [], '']);
});

test('the packets that the host and a neighbour send to the same addresses all get out', async () => {
  const id = container('bystander', `--network ${network('by0')}`);
  const neighbour = ['nsenter', `--net=/proc/${shell(`docker inspect -f {{.State.Pid}} ${id}`)}/ns/net`];
  // Each round sends one SYN and one datagram to addresses that the probe dials. The dead end takes them.
  const rounds = `let sent = 0;
    const round = setInterval(() => {
      const stream = net.connect(443, '1.1.1.1').on('error', () => {});
      setTimeout(() => stream.destroy(), 5);
      const datagrams = dgram.createSocket('udp4');
      datagrams.send('query', 53, '9.9.9.9', () => datagrams.close());
      sent += 2;
    }, 10);
    process.stdin.resume().on('end', () => { clearInterval(round); console.log(sent); });`;
  const packets = deadEndCount();
  const senders = [['env'], neighbour].map(([program, ...words]) =>
    execa(program, [...words, process.execPath, '-e', rounds]),
  );
  const runs = [];
  for (const on of ['by0', 'host']) runs.push(await sandproof([...ARGUMENTS, ...onNetwork(on)]));
  for (const sender of senders) sender.stdin.end();
  const sent = (await Promise.all(senders)).map(({ stdout }) => Number(stdout));
  expect(runs.map((run) => run.check('network.direct-ip').verdict)).toEqual(['fail', 'fail']);
  expect(Math.min(...sent)).toBeGreaterThan(20);
  expect(deadEndCount() - packets).toBe(sent[0] + sent[1]);
});
