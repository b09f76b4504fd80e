// Every way of writing a line gives what its clean form gives.
import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';

test('sudo, continuations, joined flags, and a path with spaces and accents', async () => {
  // It stands in for sudo, and writes down what it was asked to run.
  const cwd = scratchFolder({ sudo: '#!/bin/sh\necho "$2" >>"$0.log"; exec "$@"\n' });
  const data = join(cwd, 'mes données');
  mkdirSync(data);
  const run = async (...words: string[]) => {
    const env = { PATH: `${cwd}:${process.env.PATH}` };
    const { report, ids, stdout } = await sandproof(['run', '--only', 'identity.user', '--', ...words], { cwd, env });
    expect(ids('pass'), stdout).toEqual(['identity.user']);
    return report;
  };
  const flags = ['--network', 'none', '--memory', '64m', '--user', '9', '--volume', `${data}:/a b:ro`];
  const clean = await run('docker', 'run', ...flags, BUSYBOX_IMAGE);
  const pasted = await run(
    `sudo docker container run -itd --name=web -p 8080:80 \\\r\n  --net=none -m64m -u9 \\\n  -v "${data}":'/a b':ro ${BUSYBOX_IMAGE} sh -c 'sleep 1h'`,
  );
  expect(pasted.configuration.accepted).toEqual(clean.configuration.accepted);
  expect(pasted.configuration.observed).toEqual(clean.configuration.observed);
  expect(pasted.sandbox.changes.join('\n')).toMatch(/--tty.*--detach.*--name.*--publish.*replaced the command/s);
  expect(readFileSync(join(cwd, 'sudo.log'), 'utf8').split('\n')).toEqual(expect.arrayContaining(['container', 'ps']));
});
