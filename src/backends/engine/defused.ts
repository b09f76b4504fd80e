// The flags of a container in which an entrypoint can do none of the user's work: no network, no data and no secrets.

import { readFileSync, type Stats, statSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { isWithin, rebase } from '../../base/paths.ts';
import { mountedBy } from './api/mount-options.ts';
import type { EngineFlag } from './command-line.ts';
import { NOT_FOR_TRAEFIK } from './routing.ts';

const flagNames = (names: string): Set<string> => new Set(names.trim().split(/\s+/));

/** They reach nothing outside the container, and an entrypoint or the engine may depend on them. */
const HARMLESS = flagNames(`
  cap-drop cgroup-manager cgroup-parent cgroups conmon cpus entrypoint events-backend gidmap group-add init memory
  memory-swap pids-limit platform pull read-only root rootfs runroot runtime storage-driver tmpdir tmpfs uidmap ulimit
  user userns workdir
`);

const HARMLESS_VALUES: Record<string, RegExp | undefined> = {
  'cap-add':
    /^(CAP_)?(CHOWN|DAC_OVERRIDE|FOWNER|FSETID|KILL|NET_(ADMIN|BIND_SERVICE|RAW)|SET(FCAP|GID|PCAP|UID)|SYS_CHROOT)$/i,
  'security-opt': /^(no-new-privileges|label|seccomp)\b/,
};

/** They tell an entrypoint whom to become, and where to find its programs. */
export const KEPT_VARIABLE =
  /^(PATH|HOME|TZ|LANG|LC_ALL|USER(NAME)?|GROUP|(APP|HOST|LOCAL|RUN_?AS|RUN)_(USER|GROUP)|\w*([UG]ID|USER_ID|GROUP_ID))$/;

const SYSTEM_SOFTWARE = /^\/(usr|s?bin|lib(32|64)?|nix\/store)(\/|$)/;

const isEnvironment = ({ name }: EngineFlag): boolean => /^(env|env-file|env-host)$/.test(name);

function hostFile(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** An empty volume takes a folder's place. Programs are kept, read-only: the system's, single ones and the entrypoint's. */
function standInsFor(flag: EngineFlag, programs: string[], cwd: string): EngineFlag[] {
  const mount = mountedBy(flag);
  if (!mount) return [];
  const [source, target] = [
    /^[./]/.test(mount.source) ? resolve(cwd, mount.source) : '',
    posix.resolve('/', mount.target),
  ];
  const bind = (path: string): EngineFlag => ({
    name: 'mount',
    value: `type=bind,source=${rebase(path, target, source)},target=${path},readonly`,
  });
  const status = source ? hostFile(source) : undefined;
  if (status?.isDirectory() && SYSTEM_SOFTWARE.test(source)) return [bind(target)];
  if (status && !status.isDirectory())
    return status.isFile() && (status.mode & 0o111 || programs.includes(target)) ? [bind(target)] : [];
  const own = programs.filter(
    (path) => status && isWithin(path, target) && hostFile(rebase(path, target, source))?.isFile(),
  );
  return [{ name: 'volume', value: target }, ...own.map(bind)];
}

function standInVariables({ name, value }: EngineFlag, cwd: string): EngineFlag[] {
  const file = name === 'env-file' ? resolve(cwd, value ?? '') : '';
  const lines =
    file && hostFile(file)?.isFile() ? readFileSync(file, 'utf8').split(/\r?\n/) : name === 'env' ? [value ?? ''] : [];
  return lines.flatMap((line) => {
    const variable = /^\s*([^\s#=*]+)(=|$)/.exec(line)?.[1];
    return variable ? { name: 'env', value: KEPT_VARIABLE.test(variable) ? line.trim() : `${variable}=sandproof` } : [];
  });
}

/**
 * The flags for each rehearsal of an entrypoint, whose absolute words are `programs`. It gets the real variables only
 * after it has passed its arguments on without them, in case one of them makes it ignore these.
 */
export function defusedFlags(flags: EngineFlag[], programs: string[], cwd: string): EngineFlag[][] {
  const kept = flags.filter(({ name, value }) => HARMLESS.has(name) || HARMLESS_VALUES[name]?.test(value ?? ''));
  const common: EngineFlag[] = [
    ...kept,
    ...flags.flatMap((flag) => standInsFor(flag, programs, cwd)),
    ...(kept.some(({ name }) => name === 'rootfs') ? [{ name: 'read-only', value: null }] : []),
    { name: 'network', value: 'none' },
    NOT_FOR_TRAEFIK,
    { name: 'log-driver', value: 'none' },
    { name: 'no-healthcheck', value: null },
  ];
  const variables = flags.filter(isEnvironment);
  const standIns = variables.flatMap((flag) => standInVariables(flag, cwd));
  return [[...common, ...standIns], ...(variables.length > 0 ? [[...common, ...variables]] : [])];
}
