// A sandbox's user, network, mounts and limits, each in a few words. Nothing here is escaped yet.
import { isSystemPath } from '../base/system-software.ts';
import { formatAmount, type Unit } from '../contract/units.ts';
import type { Report } from '../report/types.ts';

const UNSEEN = 'not seen';

const UNITS: Record<string, Unit> = {
  memory: 'bytes',
  disk: 'bytes',
  output: 'bytes',
  time: 'milliseconds',
  cpu: 'cores',
  io: 'bytes/s',
};

export function userOf({ inventory }: Report): string {
  const { uid = null, gid = null, hostUid = null } = inventory?.identity ?? {};
  const onHost = hostUid === null ? 'its uid on the host was not seen' : `uid ${hostUid} on the host`;
  return uid === null ? onHost : `uid ${uid} and gid ${gid} inside; ${onHost}`;
}

export function networkOf({ inventory, configuration }: Report): string {
  const { allow } = configuration.declared.contract.network;
  const { shared, interfaces } = inventory?.network ?? {};
  const links = [...new Set(interfaces?.flatMap(({ name, loopback }) => (loopback ? [] : name)))];
  const own = links.length > 0 ? `its own, with ${links.join(', ')}` : 'none but loopback';
  return `${shared ? "the host's own" : interfaces ? own : UNSEEN}; the contract allows ${allow.join(', ') || 'no service'}`;
}

/** The kernel's and the engine's own are left out, and so is the host's read-only software. */
export function mountsOf({ inventory }: Report): string {
  const shown = inventory?.mounts?.filter(({ owner, point, readOnly, sources }) =>
    owner === 'host'
      ? !(readOnly && sources.some(isSystemPath))
      : owner === 'run' || point === '/' || (owner === 'sandbox' && !readOnly),
  );
  const described = shown?.map(({ point, owner, readOnly, sources: [source] }) => {
    const whose = owner === 'host' ? `the host's ${source ?? 'folder'}` : owner === 'run' ? "the job's" : 'its own';
    return `${point} (${whose}, ${readOnly ? 'read-only' : 'writable'})`;
  });
  return described
    ? [...described.slice(0, 30), ...(described.length > 30 ? [`${described.length - 30} more`] : [])].join(', ')
    : UNSEEN;
}

export function amountsOf({ inventory }: Report): string {
  const limits = Object.entries(inventory?.promised ?? {});
  return (
    limits.map(([name, amount]) => `${name} ${formatAmount(amount, UNITS[name] ?? 'count')}`).join(', ') ||
    'none is set'
  );
}
