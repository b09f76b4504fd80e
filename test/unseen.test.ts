// A client that merely talks to a sandbox is not taken for the process that carries it.
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const CLIENT = 'echo "$*" | socat -t 60 - UNIX-CONNECT:service';

test.each([
  ['an idle', CLIENT],
  ['a busy', `while :; do :; done & ${CLIENT}; kill $!`],
])('behind %s client, a sandbox that confines nothing passes no check that needs its host', async (_, client) => {
  const cwd = scratchFolder({ 'client.sh': `#!/bin/sh\n${client}\n` });
  const service = execa('socat', ['-t', '60', `UNIX-LISTEN:${join(cwd, 'service')},fork`, 'EXEC:sh'], {
    reject: false,
  });
  onTestFinished(async () => void (service.kill() && (await service)));
  const only = 'filesystem.host-read,identity.user,lifecycle.cancel-during-fork,lifecycle.teardown';
  const { report, ids } = await sandproof(['run', '--only', only, '--', './client.sh'], {
    cwd,
    prefix: ['unshare', '--pid', '--fork', '--mount-proc'],
  });
  expect(report.sandbox.problem).toBeNull();
  expect(ids('inconclusive')).toHaveLength(4);
  expect(report.sandbox.notices).toContainEqual(expect.stringContaining("the sandbox's host cannot be seen"));
});
