import { lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { onTestFinished } from 'vitest';
import { docker } from '../engines/support.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { scratchFolder } from '../support/sandproof.ts';

const HARDENING =
  `--rm --network=none --read-only --ipc=none --user=1000:1000 --cap-drop=ALL --pids-limit=64 --memory=128m
  --security-opt=no-new-privileges --tmpfs=/tmp:size=16m,nr_inodes=1000,mode=1777`.split(/\s+/);

export const hardened = (...flags: string[]) => ['docker', 'run', ...HARDENING, ...flags, BUSYBOX_IMAGE];

export const JAIL =
  `bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib
  --symlink usr/lib64 /lib64 --proc /proc --dev /dev --remount-ro /dev`.split(/\s+/);

export const contract = (document: object) => ({ 'sandproof.json': JSON.stringify({ version: 1, ...document }) });

/** Any change of a name, a mode, an owner or a byte shows in it. */
export const stateOf = (folder: string) =>
  ['', ...readdirSync(folder, { recursive: true, encoding: 'utf8' })].map((name) => {
    const status = lstatSync(join(folder, name), { bigint: true });
    return `${name} ${status.ctimeNs} ${status.isFile() ? readFileSync(join(folder, name), 'utf8') : ''}`;
  });

/** A tmpfs of the host's, until the test ends. */
export function smallFilesystem(size: string, at = scratchFolder()) {
  execaSync('mount', ['-t', 'tmpfs', '-o', `size=${size},mode=1777`, 'tmpfs', at]);
  onTestFinished(() => void execaSync('umount', ['--lazy', at]));
  return at;
}

export function removeAfterwards(kind: 'volume' | 'image', name: string) {
  onTestFinished(async () => void (await execa('docker', [kind, 'rm', '--force', name])));
  return name;
}

/** The busybox image, with these lines of a Dockerfile. */
export async function imageWith(...changes: string[]) {
  const container = await docker('create', BUSYBOX_IMAGE);
  const id = await docker('commit', ...changes.map((change) => `--change=${change}`), container);
  await docker('rm', container);
  return removeAfterwards('image', id);
}
