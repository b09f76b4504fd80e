// From what the probe, the host and the engine said, to the inventory that checks plan with. Pure.
import { posix } from 'node:path';
import { acceptedLimits } from '../../backends/index.ts';
import { FOLDER_NAMES, type LimitName } from '../../contract/names.ts';
import type { Inventory } from '../../report/types.ts';
import { limitsFrom } from '../inventory/limits.ts';
import { linksIn } from '../inventory/links.ts';
import { classifyMounts } from '../inventory/mounts.ts';
import { identityIn, interfacesIn, nameServersIn, rlimitsIn, routesIn, variablesIn } from '../inventory/readings.ts';
import type { FolderPoints, Mount, Network } from '../inventory/types.ts';
import type { Gathered } from './gathered.ts';
import { proxyOf } from './proxy.ts';
import { sightingIn, sightOf } from './sight.ts';

/** What a cgroup may limit. */
const GROUP_LIMITS: LimitName[] = ['processes', 'memory', 'cpu', 'io'];

export function mountsFrom(gathered: Gathered): Mount[] | null {
  const { seen, announced, onHost, declared, newcomers, gone } = gathered.mounts;
  const sight = sightOf(sightingIn(gathered));
  const { traceable, direct, existing } = sight.mounts;
  return (
    seen &&
    classifyMounts(seen, {
      mounts: traceable ? onHost : null,
      ownKernel: sight.ownKernel,
      announced,
      local: sight.sameHost,
      // An engine makes each container's root anew, whatever becomes of the container.
      transient: [...(!direct && newcomers.includes('/') ? ['/'] : []), ...gone],
      direct,
      existing,
      declared: declared.map(({ path, real }) => ({ path, real: sight.sameHost ? real : null })),
      evictions: gathered.description?.evictions ?? {},
      memory: gathered.machine.memory,
      runFolder: gathered.run.folder,
      folders: gathered.run.folders,
    })
  );
}

/** Whatever the contract says, a sandbox that is `elsewhere` sees none of our folders. */
function pointsOf({ terms, run, description }: Gathered, mounts: Mount[] | null): FolderPoints {
  const points = FOLDER_NAMES.map((name) => {
    const folder = run.folders[name];
    if (!folder || description?.elsewhere) return [name, null];
    const mount = mounts?.find(({ origin, sources }) => origin === name && sources.includes(folder));
    return [name, terms[name] ?? (mount?.point === folder ? `{${name}}` : mount?.point) ?? null];
  });
  return Object.fromEntries(points) as FolderPoints;
}

function networkIn(gathered: Gathered): Omit<Network, 'proxies' | 'proxy'> {
  const { inside, onHost, outside, hostLinks, carried, runtime } = gathered;
  const interfaces = interfacesIn(inside.interfaces);
  const hostInterfaces = interfacesIn(onHost.interfaces) ?? [];
  const ours = interfaces?.some(
    (one) => !one.loopback && hostInterfaces.some(({ address }) => address === one.address),
  );
  const shared = outside?.sharesNetwork ?? Boolean(ours || (runtime && !runtime.offline && carried?.sharesNetwork));
  const links = shared ? [] : linksIn(inside.links, hostLinks);
  return {
    interfaces,
    routes: routesIn(inside.gateways),
    links: links?.map(({ name, type, leadsTo, neighbours }) => ({ name, type, leadsTo, neighbours })) ?? null,
    hostInterfaces,
    hostNameServers: nameServersIn(onHost.resolver) ?? [],
    nameServers: nameServersIn(inside.resolver),
    shared,
  };
}

/** Only an engine lists mounts, and only for a container that it has found by this launch's own words. */
const isFoundByEngine = (description: Gathered['description']): boolean => description?.mounts !== undefined;

function abilitiesOf(gathered: Gathered): Inventory['abilities'] {
  const { launch, lacks, description, outside, carried } = gathered;
  const { sameHost, ownKernel, direct, existing } = sightOf(sightingIn(gathered));
  return {
    sameHost,
    processesVisible: outside !== null,
    carried: carried !== null,
    ownKernel,
    lacks,
    hasLauncher: launch.hasLauncher,
    direct,
    existing,
    ...(!existing && !outside && !carried && !isFoundByEngine(description) && { mayBeExisting: true }),
    ...(gathered.repliesLate && !sameHost && { repliesLate: true }),
    ...(carried?.startedByRun && { startedByRun: true }),
    ...(launch.getsEnvironment && { getsEnvironment: true }),
    throwaway: description?.throwaway ?? false,
    parentBelongs: outside?.parentBelongs ?? false,
    ownSession: outside?.ownSession ?? description?.ownSession ?? ownKernel,
    sharesPids:
      outside?.sharesPids ?? (ownKernel || (gathered.runtime && carried?.sharesPids === false) ? false : null),
    outputLandsWithCaller: launch.outputLandsWithCaller,
    unboundedLog: description?.unboundedLog ?? false,
    confinesDevices: description?.confinesDevices ?? false,
  };
}

function inventoryFrom(gathered: Gathered): Inventory {
  const { terms, inside, onHost, description, outside, carried } = gathered;
  const abilities = Object.freeze(abilitiesOf(gathered));
  const { sameHost } = abilities;
  const mounts = mountsFrom(gathered);
  const environment = variablesIn(inside.environment) ?? [];
  const cgroup = outside?.cgroup ?? carried?.cgroup ?? null;
  const rlimits = rlimitsIn(inside.self, onHost.self);
  const { limits, ...byDefault } = limitsFrom({
    cgroup,
    rlimits,
    described: description?.limits ?? {},
    accepted: acceptedLimits(description?.accepted ?? {}),
    engineDefault: description?.defaultProcesses,
    systemTasks: sameHost ? gathered.machine.systemTasks : null,
  });
  const unreadLimits = cgroup ? [] : isFoundByEngine(description) ? (description?.hiddenLimits ?? []) : GROUP_LIMITS;
  return {
    abilities,
    points: pointsOf(gathered, mounts),
    identity: {
      ...identityIn(inside, outside?.uid ?? carried?.uid ?? null),
      ...(carried && { rootCarrier: carried.anyRoot }),
    },
    strayGroups: outside?.strayGroups ?? [],
    mounts,
    network: {
      ...networkIn(gathered),
      proxies: environment.filter((name) => /^(https?|all|socks5?)_proxy$/i.test(name)),
      proxy: proxyOf(gathered, mounts),
    },
    environment,
    ownFolders: [inside.self?.fields.folder, inside.home?.fields.value].flatMap((path) =>
      path?.startsWith('/') ? posix.resolve(path) : [],
    ),
    kernel: inside.self?.fields.kernel ?? null,
    rlimits,
    cgroup,
    limits,
    ...(unreadLimits.length > 0 && { unreadLimits }),
    ...byDefault,
    promised: { ...limits, ...terms.limits },
    outputStorage: sameHost ? [...new Set([description?.logPath ?? [], outside?.outputFiles ?? []].flat())] : [],
    tokens: description?.tokens ?? [],
    ...(description?.timerSlack && { timerSlack: description.timerSlack }),
    ...(description?.uncopied && { uncopied: description.uncopied }),
    ...(description?.shell && { shell: description.shell }),
    ...givenDevices(description?.devices),
    ...(gathered.runtime && { runtime: gathered.runtime.runtime }),
  };
}

function givenDevices(devices: Inventory['devices']): Pick<Inventory, 'devices'> {
  return devices && devices.paths.length + devices.rules.length > 0 ? { devices } : {};
}

export const HOST_UNSEEN = "the sandbox's host cannot be seen from this machine, so checks that need it are undecided";

function noticesOf({ abilities, uncopied }: Inventory, { engineProblem }: Gathered): string[] {
  return [
    uncopied &&
      `this is a copy of a container's settings${uncopied.length > 0 ? `, without its ${uncopied.join(', ')}` : ''}, so its passes are about the runtime only`,
    !abilities.sameHost && HOST_UNSEEN,
    abilities.carried &&
      'the job runs inside another process, such as an interpreter or a hypervisor, so that process was watched in its place',
    engineProblem !== null && `the engine could not be asked about the sandbox: ${engineProblem}`,
  ].flatMap((notice) => notice || []);
}

export function conclude(gathered: Gathered): { inventory: Inventory; notices: string[] } {
  const inventory = inventoryFrom(gathered);
  return { inventory, notices: noticesOf(inventory, gathered) };
}
