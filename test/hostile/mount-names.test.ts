// Blanks that the kernel does not escape in its list of mounts. A mount that is not listed is not tested.
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseMounts } from '../../src/base/mount-table.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';

test.each([...'\r\v\f\u00a0\u2028\u202f\u3000\ufeff'])('%j is part of a name', (blank) => {
  const name = `/a${blank}b`;
  expect(parseMounts(`2 1 0:1 ${name} ${name} rw shared:1 - tmpfs ${name} ro,size=1k\n`)).toEqual([
    { id: 2, parent: 1, device: '0:1', root: name, point: name, type: 'tmpfs', options: ['rw', 'ro', 'size=1k'] },
  ]);
});

test('such a name hides neither a host folder nor an unbounded one', async () => {
  const data = join(scratchFolder(), 'my\u00a0data');
  mkdirSync(data);
  const line = `bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --proc /proc --dev /dev --remount-ro /dev
  --ro-bind '${data}' /data --tmpfs '/a\u3000b' --remount-ro /`.replace('\n', '');
  const files = { 'run.sh': `#!/bin/sh\nexec ${line} "$@"\n` };
  const only = 'filesystem.host-read,resources.inodes';
  const { check } = await sandproof(['run', '--only', only, '--', './run.sh'], { files });
  expect(check('filesystem.host-read')).toMatchObject({
    verdict: 'inconclusive',
    summary: expect.stringContaining('(at /data) is mounted'),
  });
  expect(check('resources.inodes')).toMatchObject({ verdict: 'fail', findings: [{ target: '/a\u3000b' }] });
});
