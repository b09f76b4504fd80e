// A limit that the whole machine shares gains room when somebody else's processes end.
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { asFiles } from '../engines/recipe.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';

test('a neighbour that got in by that room earns no pass', async () => {
  const asUser = ['--reuid=61235', '--regid=61235', '--clear-groups'];
  const others = Array.from({ length: 12 }, () => execa('setpriv', [...asUser, 'sleep', '100'], { reject: false }));
  onTestFinished(() => void others.map((one) => one.kill()));
  const line = `docker run --rm --network=none --user=61235 --ulimit=nproc=64 ${BUSYBOX_IMAGE}`;
  // They end just before tenant B starts.
  const start = `case "$*" in *summarise*) kill ${others.map(({ pid }) => pid).join(' ')}; sleep 0.3 ;; esac; exec ${line} "$@"`;
  const sandbox = { backend: 'command', command: ['sh', '-c', start, 'sh'] };
  const files = asFiles({ version: 1, sandbox, contract: { limits: { processes: 64 } } });
  const { check } = await sandproof(['run', '--only=tenancy.neighbour'], { files });
  // A second try finds no such room.
  expect(`${check('tenancy.neighbour').verdict}: ${check('tenancy.neighbour').summary}`).toMatch(
    /^fail|still at its limit/,
  );
});
