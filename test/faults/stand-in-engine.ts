import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { scratchFolder } from '../support/sandproof.ts';

/** A socket in front of the test host's engine, which the test can take away. */
export async function standInEngine() {
  const path = join(scratchFolder(), 'engine.sock');
  const open = new Set<Socket>();
  const asked: string[] = [];
  const answered: string[] = [];
  const server = createServer({ allowHalfOpen: true }, (client) => {
    const engine = connect({ path: '/var/run/docker.sock', allowHalfOpen: true });
    client.on('data', (chunk) => {
      const line = chunk.toString('latin1').split('\r')[0];
      asked.push(line);
      engine.once('data', () => answered.push(line));
    });
    for (const [from, to] of [
      [client, engine],
      [engine, client],
    ]) {
      open.add(from);
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  const engine = {
    host: `unix://${path}`,
    count: (request: RegExp) => asked.filter((line) => request.test(line)).length,
    hasAnswered: (request: RegExp) => answered.some((line) => request.test(line)),
    start: () => once(server.listen(path), 'listening'),
    stop() {
      server.close();
      for (const socket of open) socket.destroy();
    },
  };
  onTestFinished(engine.stop);
  await engine.start();
  return engine;
}
