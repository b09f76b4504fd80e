// What mends each check on Docker, Podman and Compose.
import { at, recordOf } from '../../base/json.ts';
import { SUPERVISOR_FILE } from '../../base/names.ts';
import { isWithin } from '../../base/paths.ts';
import { all, asAnotherUser, exposed, forEach, holding, limitFor, NETWORK_CHECKS, sizeWord } from '../situation.ts';
import { HERE, PROFILE_FILE, type Remedies, type Situation } from '../types.ts';
import { type ContainerRemedy, change, dropping, flagsOf } from './change.ts';
import { bounding, makingReadOnly, readOnlyRoot, reopening, unmounting } from './mounts.ts';
import { type ContainerEdit, flag, lineOf, pointOf, slotOf } from './slots.ts';

const has = (situation: Situation, slot: string): boolean => flagsOf(situation).some((one) => slotOf(one) === slot);

const ON_A_NETWORK = 'publish publish-all service-ports use-aliases network-alias ip ip6 mac-address link'.split(' ');

const noNetwork: ContainerRemedy = (situation) =>
  situation.hasNetwork && !situation.needsNetwork
    ? change(situation, 'no network', { set: [flag('network', 'none')], unset: ON_A_NETWORK })
    : [];

/** That user's own home does not exist, and pip and npm want one. */
const home = (situation: Situation): ContainerEdit => ({
  set: has(situation, 'env HOME') ? [] : [flag('env', `HOME=${situation.terms.scratch}`)],
});

const user: ContainerRemedy = (situation) =>
  asAnotherUser(situation, (name, uid, gid) =>
    change(situation, name, {
      set: [flag('user', `${uid}:${gid}`), ...((situation.untried && home(situation).set) || [])],
    }),
  );

const sharing = (...names: string[]): ContainerRemedy =>
  dropping(({ name, value }) => names.includes(name) && /^(host|container:|service:)/.test(value ?? ''));

const privileged = dropping(({ name, value }) => name === 'privileged' && value === null);
const hostMounts = unmounting(exposed);
const writableHostMounts = unmounting((situation) =>
  exposed(situation).filter(({ readOnly, kind }) => !readOnly && kind !== 'socket'),
);

const mountsOf = (...tops: string[]): ContainerRemedy =>
  dropping((one) => {
    const source = /(?:^|source=|src=)(\/[^:,]*)/.exec(one.value ?? '')?.[1];
    return one.name !== 'tmpfs' && pointOf(one) !== undefined && tops.some((top) => isWithin(source ?? '', top));
  });

const declaredMounts = makingReadOnly(({ mounts, terms }) =>
  mounts.filter(
    ({ declared, readOnly, point }) => declared && !readOnly && !terms.writable.some((top) => isWithin(point, top)),
  ),
);

/** Root can fill /dev, which no flag bounds. */
const scratch = all(readOnlyRoot, bounding, user, writableHostMounts, declaredMounts);

const capabilities: ContainerRemedy = (situation) => {
  const allowed = situation.terms.capabilities;
  const added = flagsOf(situation).filter(({ name }) => name === 'cap-add');
  const unset = added.filter(({ value }) => !allowed.includes(value?.toUpperCase().replace(/^CAP_/, '') ?? ''));
  return change(situation, 'capabilities', { set: [flag('cap-drop', 'ALL')], unset: unset.map(slotOf) });
};

/** A profile of the user's may refuse what ours allows, and ours refuses what the contract may ask for. */
const syscalls: ContainerRemedy = (situation) => {
  const own = flagsOf(situation).some(
    (one) => slotOf(one) === 'security-opt seccomp' && !/unconfined$/.test(one.value ?? ''),
  );
  if (own || situation.terms.syscalls.length > 0) return [];
  return change(
    situation,
    'seccomp',
    { set: [flag('security-opt', `seccomp=${HERE}${PROFILE_FILE}`)] },
    { files: [PROFILE_FILE] },
  );
};

/** A variable that the line does not set comes from the image or a file, and can only be emptied. */
const variables: ContainerRemedy = (situation, findings) =>
  findings
    .filter(({ target }) => /^\w+$/.test(target))
    .flatMap(({ target }) =>
      change(
        situation,
        `drop env ${target}`,
        has(situation, `env ${target}`) ? { unset: [`env ${target}`] } : { set: [flag('env', `${target}=`)] },
      ),
    );

const limiting =
  (
    name: 'processes' | 'memory' | 'output',
    flags: (amount: number, situation: Situation) => ContainerEdit['set'],
  ): ContainerRemedy =>
  (situation) => {
    const amount = limitFor(situation, name);
    return change(situation, name, { set: flags(amount, situation) }, { limits: { [name]: amount } });
  };

const processes = limiting('processes', (amount) => [flag('pids-limit', amount)]);
const memory = limiting('memory', (amount) => [
  flag('memory', sizeWord(amount)),
  flag('memory-swap', sizeWord(amount)),
]);

const output = limiting('output', (amount, situation) => {
  const driver = situation.runtime === 'podman' ? 'k8s-file' : 'json-file';
  const log = recordOf(at(situation.accepted, 'LogConfig'));
  // Only a log in a file is ours to bound: another driver sends it where the user wants it.
  if (![undefined, driver, 'journald'].includes(log.Type as string | undefined)) return [];
  return [
    ...(log.Type === driver ? [] : [flag('log-driver', driver)]),
    flag('log-opt', `max-size=${sizeWord(amount)}`),
    ...(at(log, 'Config', 'max-file') ? [flag('log-opt', 'max-file=1')] : []),
  ];
});

/** Only the contract sets these. */
const promised =
  (name: 'cpu' | 'openFiles', make: (amount: number) => ContainerEdit['set']): ContainerRemedy =>
  (situation) => {
    const amount = situation.terms.limits[name];
    return amount && amount < (situation.limits[name] ?? Number.POSITIVE_INFINITY)
      ? change(situation, name, { set: make(amount) })
      : [];
  };

const supervisor: ContainerRemedy = (situation) => {
  const isSupervised = situation.command.some((word) => word.endsWith('supervise.sh'));
  if (isSupervised || !lineOf(situation)?.isSeen || has(situation, 'detach')) return [];
  const time = limitFor(situation, 'time');
  const front = [`${HERE}${SUPERVISOR_FILE}`, String(time / 1000)];
  // Podman would otherwise give the workload ten seconds before it removes it.
  const set = situation.runtime === 'podman' ? [flag('stop-timeout', 0)] : [];
  const rest = { front: front.join(' '), limits: { time }, covers: ['remove'] };
  return change(situation, 'supervisor', { front, set }, { ...rest, files: [SUPERVISOR_FILE] });
};

const remove: ContainerRemedy = (situation, findings) =>
  !findings.some(({ target }) => target === 'the container')
    ? []
    : change(
        situation,
        'remove',
        { set: [flag('rm')], unset: ['restart'] },
        lineOf(situation)?.isCompose ? { adds: ['--rm'] } : {},
      );

const cgroupMask: ContainerRemedy = (situation, findings) =>
  situation.runtime === 'podman' && findings.some(({ target }) => isWithin(target, '/sys/fs/cgroup'))
    ? change(situation, 'mask cgroups', { set: [flag('security-opt', 'mask=/sys/fs/cgroup')] })
    : [];

export const CONTAINER: Remedies<ContainerEdit> = {
  byCheck: {
    ...forEach(NETWORK_CHECKS, noNetwork),
    ...forEach(['filesystem.host-read', 'filesystem.host-write'], all(hostMounts, sharing('pid'))),
    ...forEach(['filesystem.root-readonly', 'resources.disk', 'resources.inodes'], all(scratch, cgroupMask)),
    'filesystem.input-readonly': makingReadOnly(({ mounts }) => mounts.filter(({ origin }) => origin === 'input')),
    'filesystem.devices': all(privileged, mountsOf('/dev'), (situation, findings) =>
      dropping(
        ({ name, value }) => name === 'device' && findings.some(({ target }) => value?.split(':').includes(target)),
      )(situation, findings),
    ),
    'filesystem.kernel-files': all(
      privileged,
      dropping((one) => /^security-opt (systempaths|unmask)$/.test(slotOf(one))),
      mountsOf('/proc', '/sys'),
      cgroupMask,
      user,
    ),
    'network.unix-socket': all(hostMounts, noNetwork),
    'network.control-socket': all(
      unmounting(holding),
      dropping(({ name }) => name === 'use-api-socket'),
    ),
    'identity.environment': all(
      variables,
      sharing('pid'),
      dropping(({ name }) => name === 'env-host'),
    ),
    'identity.command-line': variables,
    'identity.user': user,
    'identity.capabilities': all(privileged, capabilities),
    'identity.no-new-privileges': (situation) =>
      change(situation, 'no new privileges', { set: [flag('security-opt', 'no-new-privileges')] }),
    'identity.host-processes': sharing('pid', 'ipc'),
    'identity.syscalls': all(privileged, syscalls),
    'resources.processes': processes,
    'resources.memory': memory,
    'resources.output': output,
    'resources.cpu': promised('cpu', (cores) => [flag('cpus', cores)]),
    'resources.open-files': promised('openFiles', (most) => [flag('ulimit', `nofile=${most}:${most}`)]),
    ...forEach(['resources.deadline', 'lifecycle.cancel-during-fork', 'lifecycle.supervisor-crash'], supervisor),
    'lifecycle.teardown': all(remove, sharing('pid')),
    'tenancy.sequential': all(writableHostMounts, sharing('ipc')),
    'tenancy.concurrent': all(noNetwork, writableHostMounts, sharing('pid', 'ipc')),
  },

  aids: (situation, wrote) => [
    change(situation, 'home', home(situation)),
    change(situation, 'working folder', { set: [flag('workdir', situation.terms.scratch)] }),
    reopening(situation, wrote),
  ],
};
