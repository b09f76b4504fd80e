// Starts one of the user's servers in a range, where its look-ups and its packets reach only decoys.
import { join } from 'node:path';
import type { HookName } from '../../contract/names.ts';
import { createFile } from '../../host/files.ts';
import type { Range } from '../../host/range.ts';
import type { Session } from '../session.ts';
import { RunningHook } from './hook.ts';

export interface RangedHook {
  hook: RunningHook;
  /** The value of its `{port}`. */
  port: number;
}

const FIRST_PORT = 20_000;

export const RESOLVER = {
  'resolv.conf': 'nameserver 127.0.0.1\n',
  'nsswitch.conf': 'passwd: files\ngroup: files\nhosts: files dns\n',
  hosts: '127.0.0.1 localhost\n::1 localhost\n',
};

export function resolverFolder(session: Session): string {
  const folder = session.journal.newFolder('resolver', 0o755);
  for (const [name, content] of Object.entries(RESOLVER)) createFile(join(folder, name), content, 0o644);
  return folder;
}

export function hookStarter(
  session: Session,
  range: Range,
): (name: HookName, values: Record<string, string>) => RangedHook {
  const folder = resolverFolder(session);
  return (name, values) => {
    const port = FIRST_PORT + (Number.parseInt(session.next(), 16) % 10_000);
    const options = { prefix: range.resolvingPrefix(folder) };
    return { port, hook: new RunningHook(session, name, { ...values, port: String(port) }, options) };
  };
}
