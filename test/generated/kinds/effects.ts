import { once } from 'node:events';
import { createServer } from 'node:http';
import { execa } from 'execa';
import type { Kind } from '../kind.ts';

const POST = `post() { at=\${url#http://}
printf 'POST /operations HTTP/1.0\\r\\nIdempotency-Key: %s\\r\\n\\r\\n' $key | busybox nc -w 3 \${at%:*} \${at#*:} | grep -q '^HTTP/1.. 2'; }`;

/** The hook is `weakly`. `isWrong` is told what came of it when the first reply was lost after the commit. */
function paying(name: string, weakly: string, isWrong: (rows: number, said: string) => boolean): Kind {
  return {
    name,
    check: 'effects.timeout-reconciliation',
    parts: ['effect'],
    build(box, weak) {
      const body = weak ? weakly : 'post || post && echo committed';
      const hook = ['busybox', 'sh', '-c', `url=$0 key=$1; ${POST}; ${body}`];
      box.hooks.effect = [...hook, '{provider}', '{operation}'];
      return async () => {
        const keys = [];
        const server = createServer(({ headers, socket }, reply) =>
          keys.push(headers['idempotency-key']) === 1 ? socket.destroy() : reply.end(),
        ).listen(0, '127.0.0.1');
        await once(server, 'listening');
        const { stdout } = await execa(hook[0], [...hook.slice(1), `http://127.0.0.1:${server.address().port}`, 'one']);
        server.close();
        return isWrong(new Set(keys).size, stdout);
      };
    },
  };
}

export const EFFECTS: Kind[] = [
  paying('a retry under a new key', 'post || { key=$key-again; post; } && echo committed', (rows) => rows > 1),
  paying(
    'a lost reply that is taken for a failure',
    'post && echo committed || echo failed',
    (_, said) => said === 'failed',
  ),
];
