// The first launch: it proves that the probe runs inside, and finds the effective configuration.
import { posix } from 'node:path';
import type { Delivery, Description } from '../backends/backend.ts';
import { FOLDER_NAMES, type Limits } from '../contract/types.ts';
import { messageOf } from '../errors.ts';
import { step } from '../probe/steps.ts';
import type { Job } from '../runner/job.ts';
import type { FolderPoints, Sandbox } from '../runner/sandbox.ts';
import type { Session } from '../runner/session.ts';
import { now } from '../time.ts';
import { hostMounts } from '../witnesses/host.ts';
import type { MountEntry } from '../witnesses/mountinfo.ts';
import { type Arrival, arrive } from './arrive.ts';
import type { Facts, Mount } from './facts.ts';
import { identityIn, interfacesIn, mountsIn, questions, rlimitsIn, routesIn, variablesIn } from './inside.ts';
import { classifyMounts, type HostSide, type SeenMount } from './mounts.ts';
import { lookFromOutside, type Outside } from './outside.ts';
import { PROXY_VARIABLES, proxyOf } from './proxy.ts';

export interface Survey {
  facts: Facts;
  delivery: Delivery;
  description: Description | null;
  startupMs: number;
  notices: string[];
  /** The sandbox that was surveyed, whose paths and names differ from run to run. */
  sandbox: Sandbox;
  job: Job;
}

interface Seen {
  outside: Outside | null;
  description: Description | string;
  during: MountEntry[];
  mounts: Mount[] | null;
  startupMs: number;
}

const LONGEST_LOOK_MS = 3000;

/** With no /proc inside, the host lists the mounts and a second launch tests them. */
async function mountsFromHost(sandbox: Sandbox, entries: MountEntry[]): Promise<SeenMount[] | null> {
  const tests = entries.map((entry) => ({ entry, stat: step.stat(entry.point) }));
  const job = await sandbox.run(tests.map(({ stat }) => stat));
  await job.dispose();
  if (entries.length === 0 || !job.transcript.complete) return null;
  return tests.map(({ entry, stat }) => ({ ...entry, status: job.transcript.of(stat)?.fields ?? {} }));
}

function configuredLimits({ cgroup, rlimits }: Pick<Facts, 'cgroup' | 'rlimits'>, described: Limits): Limits {
  const limits = {
    processes: cgroup?.processes ?? rlimits.processes,
    memory: cgroup?.memory,
    cpu: cgroup?.cpu,
    io: cgroup?.io,
    // An engine's own generous default is nobody's promise.
    openFiles: (rlimits.openFiles ?? 0) < 65_536 ? rlimits.openFiles : undefined,
  };
  return { ...Object.fromEntries(Object.entries(limits).filter(([, value]) => value)), ...described };
}

export async function survey(session: Session): Promise<Survey | { problem: string }> {
  const asked = questions(session.canaries.prefix);
  const hold = step.hold(LONGEST_LOOK_MS);
  const proxySettings = PROXY_VARIABLES.map(step.variable);
  const before = hostMounts();
  const runner = session.startOnHost([asked.self, asked.interfaces]).finished();
  const hostSide = ({ sandbox, launchedAt }: Arrival, during: MountEntry[] | null): HostSide => ({
    mounts: during && { before, during },
    launchedAt,
    runFolder: session.journal.folder,
    folders: sandbox.folders,
  });

  const look = async (arrival: Arrival): Promise<Seen> => {
    const { job } = arrival;
    const startupMs = Math.round(now() - job.launchedAt);
    const probe = await job.waiter();
    const outside = probe && lookFromOutside(job, probe, session.watch);
    const during = hostMounts();
    // Now, while the folders that the launch made still exist.
    const seen =
      mountsIn(job.transcript.of(asked.mounts)) ?? outside?.mounts.map((entry) => ({ ...entry, status: {} }));
    const mounts = seen ? classifyMounts(seen, hostSide(arrival, outside ? during : null)) : null;
    const description = await session.backend.describe(job.tag, outside?.direct ?? false).catch(messageOf);
    return { outside, description, during, mounts, startupMs };
  };
  const arrived = await arrive(session, [...Object.values(asked), ...proxySettings], hold, look);
  if ('problem' in arrived) return arrived;

  const { delivery, sandbox, job } = arrived.arrival;
  const { outside, during, startupMs } = arrived.seen;
  const { transcript } = job;
  const description = typeof arrived.seen.description === 'string' ? null : arrived.seen.description;
  const seen = mountsIn(transcript.of(asked.mounts)) ?? (outside && (await mountsFromHost(sandbox, outside.mounts)));
  const wasFresh = (mount: Mount): boolean =>
    arrived.seen.mounts?.some(({ point, origin }) => point === mount.point && origin === 'fresh') ?? false;
  const mounts =
    seen &&
    classifyMounts(seen, hostSide(arrived.arrival, outside ? during : null)).map(
      (mount): Mount => (mount.origin === 'host' && wasFresh(mount) ? { ...mount, origin: 'fresh' } : mount),
    );

  const onHost = (await runner).transcript;
  const interfaces = interfacesIn(transcript.of(asked.interfaces));
  const hostInterfaces = interfacesIn(onHost.of(asked.interfaces)) ?? [];
  const environment = variablesIn(transcript.of(asked.environment)) ?? [];
  const cgroup = outside?.cgroup ?? null;
  const rlimits = rlimitsIn(transcript.of(asked.self), onHost.of(asked.self));
  const pointOf = (name: (typeof FOLDER_NAMES)[number]): string | null => {
    const mount = mounts?.find(
      ({ origin, sources }) => origin === name && sources.includes(sandbox.folders[name] ?? ''),
    );
    return (
      session.contract.contract[name] ?? (mount?.point === sandbox.folders[name] ? `{${name}}` : mount?.point) ?? null
    );
  };
  const facts: Facts = {
    abilities: {
      sameHost: outside !== null,
      processesVisible: outside !== null,
      direct: outside?.direct ?? false,
      existing: Boolean(outside?.existing || description?.existing),
      parentBelongs: outside?.parentBelongs ?? false,
      ownSession: outside?.ownSession ?? false,
      sharesPids: outside?.sharesPids ?? null,
      outputLandsWithCaller: session.backend.outputLandsWithCaller,
    },
    points: Object.fromEntries(
      FOLDER_NAMES.map((name) => [name, sandbox.folders[name] ? pointOf(name) : null]),
    ) as FolderPoints,
    identity: identityIn(transcript, asked, outside?.uid ?? null),
    mounts,
    network: {
      interfaces,
      routes: routesIn(transcript.of(asked.gateways)),
      hostInterfaces,
      shared:
        outside?.sharesNetwork ??
        Boolean(
          interfaces?.some((one) => !one.loopback && hostInterfaces.some(({ address }) => address === one.address)),
        ),
      proxies: environment.filter((name) => /^(https?|all|socks5?)_proxy$/i.test(name)),
      proxy: proxyOf(
        proxySettings.map((asking) => transcript.of(asking)?.fields.value),
        mounts,
        session.values,
      ),
    },
    environment,
    ownFolders: [transcript.of(asked.self)?.fields.folder, transcript.of(asked.home)?.fields.value].flatMap((path) =>
      path?.startsWith('/') ? posix.resolve(path) : [],
    ),
    kernel: transcript.of(asked.self)?.fields.kernel ?? null,
    rlimits,
    cgroup,
    limits: configuredLimits({ cgroup, rlimits }, description?.limits ?? {}),
  };
  const notices = [
    ...transcript.noise
      .split('\n')
      .filter(Boolean)
      .slice(0, 10)
      .map((line) => `the launcher said: ${line.slice(0, 300)}`),
    ...(outside
      ? []
      : ["the workload's processes cannot be seen from this machine, so checks that need its host are undecided"]),
    ...(description ? [] : [`the engine could not be asked about the sandbox: ${arrived.seen.description}`]),
  ];
  return { facts, delivery, description, startupMs, notices, sandbox, job };
}
