import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sha256 } from '../../report/fingerprint.ts';
import { supervisorFiles } from './supervisor-files.ts';

function artifactFolder() {
  const root = mkdtempSync(join(tmpdir(), 'artifacts-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const listed = join(root, 'listed');
  for (const name of ['v1', 'v2']) mkdirSync(join(listed, name), { recursive: true });
  const contract = { sandbox: {}, supervisor: {}, checks: [], artifacts: [listed] };
  return {
    write: (path: string, text: string) => writeFileSync(join(root, path), text),
    link(name: string, target: string) {
      rmSync(join(listed, name), { force: true });
      symlinkSync(target, join(listed, name));
    },
    digest: () => supervisorFiles({ contract, folder: root } as never, root)[listed],
  };
}

test('a folder without links has the digest that stored sign-offs hold', () => {
  const { write, digest } = artifactFolder();
  write('listed/hook', 'one');
  expect(digest()).toBe(sha256(`hook ${sha256('one')}\nv1 ${sha256('')}\nv2 ${sha256('')}\n`));
});

test('a change behind a link to a file shows', () => {
  const { write, link, digest } = artifactFolder();
  write('policy', 'deny');
  link('policy', '../policy');
  const before = digest();
  write('policy', 'allow');
  expect(digest()).not.toBe(before);
});

test('a link that points elsewhere shows, also if it leads nowhere, round, or to a device', () => {
  const { link, digest } = artifactFolder();
  const digests = ['v1', 'v2', 'gone', '.', 'current', '/dev/zero'].map((target) => {
    link('current', target);
    return digest();
  });
  expect(new Set(digests).size).toBe(6);
  expect(digests).not.toContain('unreadable');
});
