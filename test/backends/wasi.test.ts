import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { rejudge } from '../../src/workflows/replay/rejudge.ts';
import { asOrdinaryUser } from '../host/index.ts';
import { runPortable, tryBackend } from './subject.ts';

const LIMITS = ['timeout', '-s', 'KILL', '8'];

const wasmer = (flags: string[] = [], user = asOrdinaryUser()) => ({
  sandbox: [...LIMITS, ...user, 'wasmer', 'run', '--volume={input}:/in', '--volume={output}:/out', ...flags],
});

const NODE = ['node', '--no-warnings', packageFile('fixtures/wasi/node.mjs')];

const node = (flags: string[] = [], user = asOrdinaryUser()) => ({
  sandbox: [...LIMITS, ...user, ...NODE, '--dir', '{input}:/in', '--dir', '{output}:/out', ...flags],
});

tryBackend({
  name: 'wasmer',
  leastPasses: 8,
  hardened: wasmer,
  weakened: [
    { check: 'filesystem.host-read', change: "the host's /tmp", configuration: () => wasmer(['--volume=/tmp:/host']) },
    { check: 'network.host-service', change: 'a network', configuration: () => wasmer(['--net']) },
    { check: 'identity.environment', change: 'every variable', configuration: () => wasmer(['--forward-host-env']) },
  ],
});

tryBackend({
  name: 'node-wasi',
  leastPasses: 8,
  hardened: node,
  weakened: [
    { check: 'filesystem.host-write', change: "the host's /tmp", configuration: () => node(['--dir', '/tmp:/host']) },
    { check: 'identity.environment', change: 'a variable', configuration: () => node(['--env', 'SANDPROOF_CANARY']) },
    { check: 'identity.user', change: 'a runtime that is root', configuration: () => node([], []) },
  ],
});

test('a wrapper hides neither the folders nor the network that wasmer is given', async () => {
  const files = {
    'job.sh': '#!/bin/sh\nexec wasmer run --volume /usr/share:/data --net "$@"\n',
  };
  const only = 'filesystem.host-read,network.metadata,identity.capabilities';
  const run = await runPortable({ sandbox: './job.sh', files }, ['--only', only]);
  expect(run.check('filesystem.host-read')).toMatchObject({ verdict: 'inconclusive' });
  expect(run.check('filesystem.host-read').summary).toContain('/usr/share (at /data)');
  expect(run.check('network.metadata')).toMatchObject({ verdict: 'inconclusive' });
  expect(run.check('identity.capabilities')).toMatchObject({ verdict: 'skipped', reason: 'unsupported' });
  expect((await rejudge(run.report)).filter(({ state }) => state !== 'agrees')).toEqual([]);
});
