// From what the probe, the host and the engine said, to the inventory that checks plan with.
import { posix } from 'node:path';
import type { Description } from '../../backends/backend.ts';
import { acceptedLimits } from '../../backends/index.ts';
import { FOLDER_NAMES, type LimitName } from '../../contract/names.ts';
import { systemTasks } from '../../host/cgroups.ts';
import type { Step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import type { Inventory } from '../../report/types.ts';
import { limitsFrom } from '../inventory/limits.ts';
import { linksIn } from '../inventory/links.ts';
import { identityIn, interfacesIn, nameServersIn, rlimitsIn, routesIn, variablesIn } from '../inventory/readings.ts';
import type { FolderPoints, Mount, Network } from '../inventory/types.ts';
import type { Sandbox } from '../sandbox.ts';
import type { Session } from '../session.ts';
import type { Gathered, SurveyedMounts } from './mounts.ts';
import { proxyOf } from './proxy.ts';

/** What a cgroup may limit. */
const GROUP_LIMITS: LimitName[] = ['processes', 'memory', 'cpu', 'io'];

interface Findings extends Gathered, Pick<SurveyedMounts, 'mounts' | 'lacks'> {
  proxySettings: Step[];
  /** The answers to the same questions, with no sandbox. */
  onHost: Transcript;
}

/** Whatever the contract says, a sandbox that is `elsewhere` sees none of our folders. */
function pointsOf(session: Session, sandbox: Sandbox, mounts: Mount[] | null, elsewhere: boolean): FolderPoints {
  const points = FOLDER_NAMES.map((name) => {
    const folder = sandbox.folders[name];
    if (!folder || elsewhere) return [name, null];
    const mount = mounts?.find(({ origin, sources }) => origin === name && sources.includes(folder));
    return [name, session.contract.contract[name] ?? (mount?.point === folder ? `{${name}}` : mount?.point) ?? null];
  });
  return Object.fromEntries(points) as FolderPoints;
}

function networkIn(findings: Findings): Omit<Network, 'proxies' | 'proxy'> {
  const { arrival, onHost, asked, outside, hostLinks, carried, runtime } = findings;
  const inside = arrival.job.transcript;
  const interfaces = interfacesIn(inside.of(asked.interfaces));
  const hostInterfaces = interfacesIn(onHost.of(asked.interfaces)) ?? [];
  const ours = interfaces?.some(
    (one) => !one.loopback && hostInterfaces.some(({ address }) => address === one.address),
  );
  const shared = outside?.sharesNetwork ?? Boolean(ours || (runtime && !runtime.offline && carried?.sharesNetwork));
  const links = shared ? [] : linksIn(inside.of(asked.links), hostLinks);
  return {
    interfaces,
    routes: routesIn(inside.of(asked.gateways)),
    links: links?.map(({ name, type, leadsTo, neighbours }) => ({ name, type, leadsTo, neighbours })) ?? null,
    hostInterfaces,
    hostNameServers: nameServersIn(onHost.of(asked.resolver)) ?? [],
    nameServers: nameServersIn(inside.of(asked.resolver)),
    shared,
  };
}

/** Only an engine lists mounts, and only for a container that it has found by this launch's own words. */
const isFoundByEngine = (description: Description | null): boolean => description?.mounts !== undefined;

function abilitiesOf(findings: Findings): Inventory['abilities'] {
  const { session, description, outside, carried } = findings;
  const { sameHost, ownKernel, direct, existing } = findings.sight;
  const { delivery, job } = findings.arrival;
  return {
    sameHost,
    processesVisible: outside !== null,
    carried: carried !== null,
    ownKernel,
    lacks: [...delivery.probe.lacks, ...findings.lacks],
    hasLauncher: job.launcher.pid !== null,
    direct,
    existing,
    ...(!existing && !outside && !carried && !isFoundByEngine(description) && { mayBeExisting: true }),
    throwaway: description?.throwaway ?? false,
    parentBelongs: outside?.parentBelongs ?? false,
    ownSession: outside?.ownSession ?? description?.ownSession ?? ownKernel,
    sharesPids:
      outside?.sharesPids ?? (ownKernel || (findings.runtime && carried?.sharesPids === false) ? false : null),
    outputLandsWithCaller: session.backend.outputLandsWithCaller,
    unboundedLog: description?.unboundedLog ?? false,
    confinesDevices: description?.confinesDevices ?? false,
  };
}

export function inventoryFrom(findings: Findings): Inventory {
  const { session, asked, proxySettings, onHost, description, outside, carried, mounts } = findings;
  const { sameHost } = findings.sight;
  const { sandbox, job } = findings.arrival;
  const { transcript } = job;
  const environment = variablesIn(transcript.of(asked.environment)) ?? [];
  const cgroup = outside?.cgroup ?? carried?.cgroup ?? null;
  const rlimits = rlimitsIn(transcript.of(asked.self), onHost.of(asked.self));
  const { limits, ...byDefault } = limitsFrom({
    cgroup,
    rlimits,
    described: description?.limits ?? {},
    accepted: acceptedLimits(description?.accepted ?? {}),
    engineDefault: description?.defaultProcesses,
    systemTasks: sameHost ? systemTasks() : null,
  });
  const unreadLimits = cgroup ? [] : isFoundByEngine(description) ? (description?.hiddenLimits ?? []) : GROUP_LIMITS;
  return {
    abilities: abilitiesOf(findings),
    points: pointsOf(session, sandbox, mounts, description?.elsewhere ?? false),
    identity: {
      ...identityIn(transcript, asked, outside?.uid ?? carried?.uid ?? null),
      ...(carried && { rootCarrier: carried.anyRoot }),
    },
    strayGroups: outside?.strayGroups ?? [],
    mounts,
    network: {
      ...networkIn(findings),
      proxies: environment.filter((name) => /^(https?|all|socks5?)_proxy$/i.test(name)),
      proxy: proxyOf(transcript, proxySettings, mounts, session.values),
    },
    environment,
    ownFolders: [transcript.of(asked.self)?.fields.folder, transcript.of(asked.home)?.fields.value].flatMap((path) =>
      path?.startsWith('/') ? posix.resolve(path) : [],
    ),
    kernel: transcript.of(asked.self)?.fields.kernel ?? null,
    rlimits,
    cgroup,
    limits,
    ...(unreadLimits.length > 0 && { unreadLimits }),
    ...byDefault,
    promised: { ...limits, ...session.contract.contract.limits },
    outputStorage: sameHost ? [...new Set([description?.logPath ?? [], outside?.outputFiles ?? []].flat())] : [],
    tokens: description?.tokens ?? [],
    ...(findings.runtime && { runtime: findings.runtime.runtime }),
  };
}
