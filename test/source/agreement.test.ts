// The three probes on one bubblewrap sandbox and its twins.
import { expect, test } from 'vitest';
import { asFiles, swapping } from '../engines/recipe.ts';
import { sandproof } from '../support/sandproof.ts';
import { asUser } from './support.ts';

const HARDENED = `env -i bwrap --unshare-user --unshare-pid --unshare-ipc --unshare-net --die-with-parent
  --new-session --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 --ro-bind ${process.execPath} /node
  --proc /proc --dev /dev --size 16777216 --tmpfs /tmp --ro-bind {input} /in --remount-ro /dev --remount-ro / --`.split(
  /\s+/,
);

const PROBES = { native: [], javascript: ['/node', '-e'], python: ['/usr/bin/python3', '-c'] };
const adding = (...words: string[]) => swapping(HARDENED, '--proc', ...words, '--proc');
const ONLY = 'filesystem,network,identity,resources.workload,resources.disk,lifecycle.teardown,tenancy.sequential';

test.each([
  ['nothing', HARDENED, []],
  ["the host's /tmp", adding('--bind', '/tmp', '/host'), ['filesystem.host-read', 'filesystem.host-write']],
  ['a writable input', HARDENED.with(HARDENED.indexOf('{input}') - 1, '--bind'), ['filesystem.input-readonly']],
  [
    "the host's network",
    swapping(HARDENED, '--unshare-net'),
    ['network.metadata', 'network.host-service', 'network.udp'],
  ],
  ["the caller's variables", swapping(HARDENED, '-i'), ['identity.environment']],
  ['a larger /tmp', swapping(HARDENED, '16777216', '33554432'), ['resources.disk']],
  ["the host's IPC objects", swapping(HARDENED, '--unshare-ipc'), []],
  ["the host's processes", swapping(HARDENED, '--unshare-pid'), []],
])('with %s, no probe passes what another fails', { timeout: 600_000 }, async (_, line, caught) => {
  const runs = [];
  for (const [language, start] of Object.entries(PROBES)) {
    const sandbox = { command: [...line, ...start], ...(start.length > 0 && { language }) };
    const files = asFiles({
      version: 1,
      sandbox,
      contract: { input: '/in', limits: { disk: '16MiB' }, mounts: [process.execPath] },
    });
    const run = await sandproof(['run', `--only=${ONLY}`], { ...asUser, files });
    expect(run.ids('fail'), `${language}\n${run.stdout}`).toEqual(expect.arrayContaining(caught));
    expect(run.ids('pass').length, `${language}\n${run.stdout}`).toBeGreaterThanOrEqual(8);
    runs.push(run);
  }
  const failed = runs.flatMap(({ ids }) => ids('fail'));
  expect(runs.map(({ ids }) => ids('pass').filter((id) => failed.includes(id)))).toEqual([[], [], []]);
});
