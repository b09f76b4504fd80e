// Changes to a container's settings, as the flags of Docker and Podman. Compose gets the same as its keys.
import { at, type Settings } from '../../../base/json.ts';
import { SUPERVISOR_FILE } from '../../../base/names.ts';
import { HERE, PROFILE_FILE, type Writers, type Written } from '../../../settings/edits.ts';
import { resolved } from '../../../settings/mounts.ts';
import type { InHand } from '../../backend.ts';
import type { EngineFlag } from '../command-line.ts';
import { boundFlag, readOnly, scratchFlag, sizeWord } from './mounts.ts';
import { type ContainerEdit, flag, lineOf, slotOf } from './slots.ts';
import { written } from './wording.ts';

const ON_A_NETWORK = 'publish publish-all service-ports use-aliases network-alias ip ip6 mac-address link'.split(' ');

/** Only a log in a file is ours to bound: another driver sends it where the user wants it. */
function logFlags(bytes: number, accepted: Settings, isPodman: boolean): EngineFlag[] {
  const [driver, present] = [isPodman ? 'k8s-file' : 'json-file', at(accepted, 'LogConfig', 'Type')];
  if (present !== null && present !== driver && present !== 'journald') return [];
  return [
    ...(present === driver ? [] : [flag('log-driver', driver)]),
    flag('log-opt', `max-size=${sizeWord(bytes)}`),
    ...(at(accepted, 'LogConfig', 'Config', 'max-file') ? [flag('log-opt', 'max-file=1')] : []),
  ];
}

/** Null for `exec`, which can set none of this. */
export function containerWriters(sandbox: InHand): Writers<ContainerEdit> | null {
  const line = lineOf(sandbox);
  if (!line) return null;
  const isPodman = sandbox.runtime === 'podman';
  const setting = (...set: EngineFlag[]): Written<ContainerEdit>[] => written(line, { set });
  const dropping = (...unset: string[]): Written<ContainerEdit>[] => written(line, { unset });
  const inSlot = (slot: string): EngineFlag | undefined => line.flags.findLast((one) => slotOf(one) === slot);
  const mountAt = (point: string): string => `mount ${resolved(point)}`;
  const slotsOf = (name: string, picks: (value: string) => boolean): string[] =>
    line.flags.filter((one) => one.name === name && picks(one.value ?? '')).map(slotOf);

  return {
    user: ({ uid, gid }) => setting(flag('user', `${uid}:${gid}`)),
    home: (path) => (inSlot('env HOME') ? [] : setting(flag('env', `HOME=${path}`))),
    workingFolder: (path) => setting(flag('workdir', path)),
    withoutVariable: (name) => (inSlot(`env ${name}`) ? dropping(`env ${name}`) : setting(flag('env', `${name}=`))),
    inheritsVariables: () => dropping('env-host'),

    withoutMount: (point) => dropping(mountAt(point)),
    readOnlyMount: (point) => setting(...[inSlot(mountAt(point)) ?? []].flat().map(readOnly)),
    newScratch: (scratch) => setting(scratchFlag(scratch, isPodman)),
    boundScratch: (scratch) => setting(boundFlag(scratch, isPodman, inSlot(mountAt(scratch.point)))),
    readOnlyRoot: () => setting(flag('read-only'), ...(isPodman ? [flag('read-only-tmpfs', 'false')] : [])),
    withoutDevice: (path) => dropping(...slotsOf('device', (value) => value.split(':').includes(path))),
    maskedKernelFiles: () => dropping('security-opt systempaths', 'security-opt unmask'),
    maskedCgroups: () => (isPodman ? setting(flag('security-opt', 'mask=/sys/fs/cgroup')) : []),

    processes: (most) => setting(flag('pids-limit', most)),
    memory: (bytes) => setting(flag('memory', sizeWord(bytes)), flag('memory-swap', sizeWord(bytes))),
    cpu: (cores) => setting(flag('cpus', cores)),
    openFiles: (most) => setting(flag('ulimit', `nofile=${most}:${most}`)),
    logSize: (bytes) => setting(...logFlags(bytes, sandbox.accepted, isPodman)),
    time(ms) {
      if (line.words.some((word) => word.endsWith(SUPERVISOR_FILE)) || !line.isSeen || inSlot('detach')) return [];
      const front = [`${HERE}${SUPERVISOR_FILE}`, String(ms / 1000)];
      return written(line, { front }, { front: front.join(' '), files: [SUPERVISOR_FILE] });
    },

    noNetwork: () => written(line, { set: [flag('network', 'none')], unset: ON_A_NETWORK }),
    ownPids: () => dropping('pid'),
    ownIpc: () => dropping('ipc'),

    privileged: () => dropping('privileged'),
    capabilities: (kept) =>
      written(line, {
        set: [flag('cap-drop', 'ALL')],
        unset: slotsOf('cap-add', (name) => !kept.includes(name.toUpperCase().replace(/^CAP_/, ''))),
      }),
    noNewPrivileges: () => setting(flag('security-opt', 'no-new-privileges')),
    callsEngine: () => dropping('use-api-socket'),
    seccomp: () =>
      written(line, { set: [flag('security-opt', `seccomp=${HERE}${PROFILE_FILE}`)] }, { files: [PROFILE_FILE] }),
    removedAtEnd: () =>
      written(line, { set: [flag('rm')], unset: ['restart'] }, line.isCompose ? { adds: ['--rm'] } : {}),
  };
}
