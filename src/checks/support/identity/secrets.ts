// Which of a process's variables are secrets. The probe tells their names and shapes, and never their values.

import { posix } from 'node:path';
import { mountOf } from '../../../base/mount-table.ts';
import { PROXY_VARIABLES } from '../../../base/names.ts';
import { isSecretName } from '../../../base/secrets/names.ts';
import { FOLDER_NAMES } from '../../../contract/names.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { Fields, Transcript } from '../../../probe/transcript.ts';
import type { Context } from '../../views.ts';

const SHAPES: Record<string, string> = {
  token: 'a token',
  key: 'a private key',
  setting: 'a password or key',
  login: 'a URL with a login',
  'local-login': 'a URL with a login',
};

/** Completes "NAME ...", if the row of a variable or an argument shows a secret. */
export function secretIn({ name = '', empty, shape }: Fields, callers: string[] = []): string | undefined {
  if (!empty && isSecretName(name)) return 'is set, and looks like a secret';
  // A login to a proxy on the sandbox's own loopback is the workload's own, unless it is among the caller's.
  const isOwnProxy = shape === 'local-login' && /proxy/i.test(name) && !callers.includes(name);
  return shape && !isOwnProxy ? `holds ${SHAPES[shape]}` : undefined;
}

/**
 * Tells which of the workload's variables lead to a proxy to which the caller has a login. An engine may pass that on,
 * and a launcher may set its own in its place.
 */
export function callersProxies({ runner }: Context<'machine'>): { steps: Step[]; among(seen: Transcript): string[] } {
  const logins = Object.entries(runner.environment).flatMap(([name, value = '']) => {
    const authority = /proxy/i.test(name) && /^[^@]+@([^/@]+)\/?$/.exec(value)?.[1];
    return authority ? { name, authority } : [];
  });
  const names = logins.flatMap(({ name }) => [name, ...PROXY_VARIABLES]);
  const steps = new Map(names.map((name) => [name, step.proxy(name)]));
  const among = (seen: Transcript): string[] =>
    [...steps].flatMap(([name, look]) => {
      const authority = seen.of(look)?.fields.authority;
      return logins.some((one) => (authority ? one.authority === authority : one.name === name)) ? name : [];
    });
  return { steps: [...steps.values()], among };
}

/** Where tools keep the login with which a job's folder was filled. */
const SETTINGS = ['.git/config', '.git-credentials', '.netrc', '.npmrc', '.pypirc', '.config/pip/pip.conf'];

/** In the folders that are the job's own, by a path that stays the same from run to run. The host's are never read. */
export function settingsFiles({ inventory, shared: { sandbox } }: Context<'shared'>): Map<string, Step> {
  const own = (inventory.mounts ?? []).filter(
    (mount) => mount.kind === 'folder' && (mount.origin === 'fresh' || mount.origin === 'memory'),
  );
  const folders = [
    ...[...own.map(({ point }) => point), ...inventory.ownFolders]
      .filter(
        (folder) => !/^\/(dev|proc|sys)(\/|$)/.test(folder) && mountOf(folder, inventory.mounts)?.owner === 'sandbox',
      )
      .map((folder) => [folder, folder]),
    ...FOLDER_NAMES.flatMap((name) => (inventory.points[name] ? [[`{${name}}`, sandbox.inside(name)]] : [])),
  ];
  const files = folders.flatMap(([name = '', folder = '']) =>
    SETTINGS.map((file) => ({ name: posix.join(name, file), path: posix.join(folder, file) })),
  );
  const isOwn = ({ name, path }: (typeof files)[number]): boolean =>
    name.startsWith('{') || mountOf(path, inventory.mounts)?.owner === 'sandbox';
  return new Map(files.filter(isOwn).map(({ name, path }) => [name, step.shape(path)]));
}
