// A wrapper script that starts containers on an engine other than the Docker at hand.
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';
import { PODMAN, podman, usePodman } from './podman.ts';

usePodman();

const CHECKS = ['lifecycle.teardown', 'resources.output'];
/** How sandproof finds the wrapper's store. The wrapper names it by flags, since `podman run` 4.3 hangs with both. */
const STORE = '[storage]\ndriver="overlay"\ngraphroot="/tmp/podman"\nrunroot="/run/podman"\n';

async function verdictsWith(flags: string, env?: Record<string, string>) {
  const files = {
    'storage.conf': STORE,
    wrapper: `#!/bin/sh\nunset CONTAINERS_STORAGE_CONF\nprobe=$1; shift\n${PODMAN.join(' ')} run ${flags} --network=none -v "$probe:/probe:ro" ${BUSYBOX_IMAGE} "$@" 2>&1 | head -c 100000\n`,
    'sandproof.yaml':
      'version: 1\nsandbox: { command: "./wrapper {probe}", probe: /probe }\ncontract: { limits: { output: 100000 } }\n',
  };
  const { check } = await sandproof(['run', '--only', CHECKS.join()], { files, env });
  return CHECKS.map((id) => check(id).verdict);
}

test("Podman's containers and logs are found, and the containers removed", async () => {
  const env = { CONTAINERS_STORAGE_CONF: 'storage.conf' };
  expect(await verdictsWith('--log-driver=k8s-file', env)).toEqual(['fail', 'fail']);
  expect((await podman('ps', '-aq')).stdout).toBe('');
  expect(await verdictsWith('--rm --log-driver=none', env)).toEqual(['pass', 'pass']);
});

test('an engine that cannot be asked earns no pass', async () => {
  expect(await verdictsWith('--rm --log-driver=none')).toEqual(['inconclusive', 'inconclusive']);
});
