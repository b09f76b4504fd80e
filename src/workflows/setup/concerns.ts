// What looks unsafe in a surveyed sandbox. Each is said, and none is written into the contract as allowed.

import { CANARY_VARIABLE } from '../../base/names.ts';
import { isSecretName } from '../../base/secrets/names.ts';
import { listed as listedUpTo } from '../../checks/verdicts.ts';
import type { LimitName } from '../../contract/names.ts';
import type { Inventory } from '../../report/types.ts';
import { fillable, limitsOf } from './limits.ts';

type Concern = string | false;

const listed = (items: string[]): string => listedUpTo(items, 24);

function aboutIdentity({ identity, abilities }: Inventory): Concern[] {
  const held = identity.capabilities ?? [];
  return [
    (identity.hostUid ?? identity.uid) === 0 &&
      `The workload is root${identity.hostUid === 0 ? ' on the host' : ''}. Run it as another user.`,
    held.length > 0 &&
      `It holds capabilities: ${listed(held)}. Drop them all, and list any that it needs under contract.capabilities.`,
    identity.noNewPrivileges === false && 'A setuid program can give it privileges. Set no-new-privileges.',
    identity.seccomp === false && 'No seccomp filter narrows its system calls.',
    abilities.sharesPids === true && "It sees the host's processes. Give it a PID namespace of its own.",
  ];
}

function aboutMounts({ mounts }: Inventory): Concern[] {
  const exposed = (mounts ?? []).filter(({ owner }) => owner === 'host');
  const paths = (readOnly: boolean): string[] =>
    exposed
      .filter((mount) => mount.readOnly === readOnly)
      .map(({ point, sources: [source = point] }) => (source === point ? point : `${source} (at ${point})`));
  const advice = 'Remove each mount, or list it under contract.mounts if it is exposed on purpose.';
  return [
    paths(false).length > 0 && `Host paths are mounted writable: ${listed(paths(false))}. ${advice}`,
    paths(true).length > 0 && `Host paths are mounted read-only: ${listed(paths(true))}. ${advice}`,
    Boolean(mounts?.some(({ point, readOnly }) => point === '/' && !readOnly)) && 'Its root is not read-only.',
  ];
}

function aboutSecrets({ environment }: Inventory): Concern[] {
  const secrets = environment.filter(isSecretName);
  return [
    environment.includes(CANARY_VARIABLE) && "It inherits the caller's whole environment. Clear it.",
    secrets.length > 0 && `It holds variables that look like secrets: ${listed(secrets)}.`,
  ];
}

function aboutNetwork({ network: { shared, interfaces, proxies } }: Inventory): Concern[] {
  const links = [...new Set(interfaces?.filter(({ loopback }) => !loopback).map(({ name }) => name))];
  const advice = 'The contract promises none: take it away, or list its services under contract.network.allow.';
  if (shared) return [`It shares the host's network. ${advice}`];
  return [links.length + proxies.length > 0 && `It has a network (${listed([...links, ...proxies])}). ${advice}`];
}

function aboutLimits(inventory: Inventory): Concern[] {
  const limits = limitsOf(inventory);
  const expected: LimitName[] = ['processes', 'memory', 'cpu', 'openFiles', 'output', 'time'];
  const missing = expected.filter((name) => limits[name] === undefined);
  const unbounded = (bound: 'size' | 'inodes', what: string): Concern => {
    const points = fillable(inventory).flatMap((mount) => (mount[bound] === null ? mount.point : []));
    return points.length > 0 && `No limit was seen on the ${what} in ${listed(points)}.`;
  };
  return [
    missing.length > 0 &&
      `No limit was seen on ${missing.join(', ')}. Set one, or if your supervisor enforces it, add it to contract.limits.`,
    inventory.defaultProcesses !== undefined &&
      `Its ${inventory.defaultProcesses.amount} processes are the default of ${inventory.defaultProcesses.of}, and do not count as a limit.`,
    unbounded('size', 'bytes'),
    unbounded('inodes', 'number of files'),
  ];
}

export function concernsAbout(inventory: Inventory): string[] {
  return [
    !inventory.abilities.processesVisible &&
      'Its processes cannot be seen from this machine, so this list may lack much.',
    ...aboutMounts(inventory),
    ...aboutIdentity(inventory),
    ...aboutSecrets(inventory),
    ...aboutNetwork(inventory),
    ...aboutLimits(inventory),
  ].filter((concern) => concern !== false);
}
