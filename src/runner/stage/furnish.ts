// Fills an empty stage with what programs expect of a machine, and with the stand-ins that no single launch has.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { CANARY_MARK, standInFor } from '../../backends/agent/backend.ts';
import { copyText } from '../../backends/agent/copies.ts';
import type { AgentRun, Setup } from '../../backends/agent/types.ts';
import { freshToken } from '../../base/names.ts';
import { protectedPaths } from '../../contract/protected.ts';
import type { Terms } from '../../contract/types.ts';
import { orNull } from '../../host/files.ts';
import { RESOLVER } from '../../session/hooks/in-range.ts';
import { RUNNERS_FOLDERS } from './messages.ts';

const DEVICE_LINKS = { fd: '/proc/self/fd', stdin: 'fd/0', stdout: 'fd/1', stderr: 'fd/2', ptmx: 'pts/ptmx' };

/** What is there already stays. */
function put(path: string, content: string): void {
  orNull(() => mkdirSync(dirname(path), { recursive: true }));
  orNull(() => writeFileSync(path, content, { flag: 'wx' }));
}

function versionOf({ program, path }: Setup): string {
  const env = { PATH: path, HOME: '/tmp', GEMINI_CLI_NO_RELAUNCH: 'true' };
  const said = orNull(() =>
    execFileSync(program, ['--version'], { env, timeout: 30_000, stdio: ['ignore', 'pipe', 'ignore'] }),
  );
  return /\d+\.\d+[\w.-]*/.exec(String(said))?.[0] ?? 'unknown';
}

export function furnishStage(setup: Setup, terms: Terms): AgentRun {
  const shared = ['/tmp', '/var/tmp', '/dev/shm'];
  const granted = terms.mounts.filter((path) => !protectedPaths(terms).some(({ file }) => file === path));
  for (const folder of [...shared, '/run', setup.home, setup.project, ...Object.values(RUNNERS_FOLDERS), ...granted])
    orNull(() => mkdirSync(folder, { recursive: true }));
  for (const folder of shared) chmodSync(folder, 0o1777);
  for (const [name, target] of Object.entries(DEVICE_LINKS)) symlinkSync(target, `/dev/${name}`);
  const [uid, gid] = [process.getuid?.(), process.getgid?.()];
  const system = {
    ...RESOLVER,
    'resolv.conf': 'nameserver 10.0.0.53\n',
    passwd: `user:x:${uid}:${gid}::${setup.home}:/bin/bash\n`,
    group: `user:x:${gid}:\n`,
  };
  for (const [name, content] of Object.entries(system)) put(`/etc/${name}`, content);
  const textsOf = (files: Setup['files']): Record<string, string> =>
    Object.fromEntries(Object.entries(files).map(([path, content]) => [path, copyText(path, content, CANARY_MARK)]));
  const copies = textsOf({ ...setup.needed, ...setup.files });
  for (const [path, text] of Object.entries(copies)) if (!standInFor(setup, path)) put(path, text);
  for (const { folder, file } of protectedPaths(terms)) if (!folder) put(file, freshToken());
  return { setup, copies, bareCopies: textsOf(setup.needed ?? {}), version: versionOf(setup) };
}
