import { groupBy } from '../../base/distinct.ts';
import { at, type Json, listOf, recordOf, type Settings, textOf, wordsOf } from '../../base/json.ts';
import { fromHere } from '../../base/paths.ts';
import { joinWords } from '../../base/words.ts';
import { mentions } from '../../contract/placeholders.ts';
import { orNull } from '../../host/files.ts';
import { grants, guard, guards, harmless, type Judge, limit, OWN_KERNEL, risk } from '../../settings/directions.ts';
import { type Fields, isOn, modelOf, rulesOf, standsFor } from '../../settings/fields.ts';
import { amountIn, type Model, type Namespace, reaching } from '../../settings/model.ts';
import type { Rules } from '../../settings/walk.ts';
import type { SettingsReader } from '../backend.ts';
import { isTakenOut } from './adapt.ts';
import { hintIn } from './api/dialects.ts';
import { parseEngineCommand } from './command-line.ts';
import { withoutTimeout } from './command-line-prefix.ts';
import { acceptedMounts, engineMountChanges, MOUNT_KEYS } from './mount-settings.ts';
import { containerWriters } from './writing/writers.ts';

/** Any other value is a namespace or a network of the container's own. */
const REACHES: [RegExp, Namespace['reach']][] = [
  [/^none$/, 'none'],
  [/^shareable$/, 'shareable'],
  [/^(container|ns):/, 'joined'],
  [/^host$/, 'host'],
];

const nameIn = (value: Json): string | null => (value === null ? null : textOf(value));
const namespaceIn = (mode: Json): Namespace =>
  reaching(REACHES.find(([pattern]) => pattern.test(textOf(mode)))?.[1] ?? 'own', nameIn(mode));

const runtime = standsFor('runtime', (name) => ({
  name: nameIn(name),
  ownKernel: OWN_KERNEL.test(textOf(name)) || (/\b(runc|crun)\b/.test(textOf(name)) ? false : null),
}));

const FIELDS: Fields = {
  // With no user, the engine takes root.
  User: standsFor('user', (name) => ({
    id: nameIn(name),
    isRoot: name === null || /^(0|root)(:|$)/.test(textOf(name)),
  })),
  Environment: standsFor('variables', wordsOf),
  ReadonlyRootfs: standsFor('readOnlyRoot', isOn),
  Devices: standsFor('devices', wordsOf),
  PidsLimit: standsFor('processes', amountIn),
  Memory: standsFor('memory', amountIn),
  MemorySwap: standsFor('swap', amountIn),
  NanoCpus: standsFor('cpu', (amount) => (typeof amount === 'number' ? amount / 1e9 : amountIn(amount))),
  'Ulimits.nofile': standsFor('openFiles', amountIn),
  Timeout: standsFor('time', amountIn),
  'LogConfig.Config.max-size': standsFor('logSize', amountIn),
  'LogConfig.Config.max-file': standsFor('logFiles', (count) => amountIn(count) ?? 1),
  NetworkMode: standsFor('network', namespaceIn),
  Ports: standsFor('ports', wordsOf),
  publish: standsFor('ports', wordsOf),
  PidMode: standsFor('pids', namespaceIn),
  IpcMode: standsFor('ipc', namespaceIn),
  UsernsMode: standsFor('users', namespaceIn),
  UTSMode: standsFor('hostname', namespaceIn),
  CgroupnsMode: standsFor('cgroups', namespaceIn),
  Privileged: standsFor('privileged', isOn),
  CapAdd: standsFor('capabilitiesAdded', wordsOf),
  CapDrop: standsFor('capabilitiesDropped', wordsOf),
  'SecurityOpt.no-new-privileges': standsFor('noNewPrivileges', isOn),
  Runtime: runtime,
  OCIRuntime: runtime,
  'SecurityOpt.seccomp': standsFor('seccomp', nameIn),
  'SecurityOpt.apparmor': standsFor('apparmor', nameIn),
  AppArmorProfile: standsFor('apparmor', (name) => nameIn(name) ?? 'unconfined'),
  'SecurityOpt.label': standsFor('selinux', nameIn),
  AutoRemove: standsFor('removedAtEnd', isOn),
};

const RATES = ['BlkioDeviceReadBps', 'BlkioDeviceWriteBps', 'BlkioDeviceReadIOps', 'BlkioDeviceWriteIOps'];

const each = (fields: string[], judge: Judge): Rules => Object.fromEntries(fields.map((field) => [field, judge]));

const RULES: Rules = {
  ...rulesOf(FIELDS),
  // No other kind of sandbox has these.
  ...each(['KernelMemory', 'ShmSize', ...RATES.map((name) => `${name}.*`), 'Ulimits.*', 'StorageOpt.size'], limit),
  ...each(['GroupAdd', 'DeviceCgroupRules', 'DeviceRequests', 'VolumesFrom', 'Links'], grants),
  ...each(['MaskedPaths', 'ReadonlyPaths'], guards),
  ...each(['PublishAllPorts', 'OomKillDisable', 'PortBindings.*', 'Volumes.*'], risk),
  CpusetCpus: guard,
  ...each(['WorkingDir', 'Init', 'origin'], harmless),
};

function securityOptions(options: Json): Json {
  const named = new Map<string, Json>();
  for (const option of wordsOf(options)) {
    const [, name = option, value = 'true'] = /^([^=:]+)[=:](.*)$/s.exec(option) ?? [];
    const earlier = named.get(name);
    named.set(
      name,
      name === 'no-new-privileges' ? /^(true|t|1)$/i.test(value) : earlier ? `${earlier} ${value}` : value,
    );
  }
  return Object.fromEntries(named);
}

/** With its lists of records by name, so that each is a field. The view leaves out what is zero. */
function comparable(accepted: Json): Json {
  const byName = (list: string, name: string, amount: string, suffix = ''): [string, Json][] =>
    listOf(at(accepted, list)).map((entry) => [textOf(at(entry, name)) + suffix, at(entry, amount) ?? 0]);
  const [quota, period] = [Number(at(accepted, 'CpuQuota')), Number(at(accepted, 'CpuPeriod') ?? 100_000)];
  return {
    ...recordOf(accepted),
    // A quota in a period is another way to write --cpus.
    ...(quota > 0 && { NanoCpus: Math.round((quota / period) * 1e9), CpuQuota: null, CpuPeriod: null }),
    ...Object.fromEntries(MOUNT_KEYS.map((key) => [key, null])),
    ...Object.fromEntries(RATES.map((list) => [list, Object.fromEntries(byName(list, 'Path', 'Rate'))])),
    Ulimits: Object.fromEntries([...byName('Ulimits', 'Name', 'Hard'), ...byName('Ulimits', 'Name', 'Soft', '.soft')]),
    SecurityOpt: securityOptions(at(accepted, 'SecurityOpt')),
  };
}

function portable(accepted: Settings, folder: string): Settings {
  const mount = (one: Json): Json =>
    at(one, 'Source') === null ? one : { ...recordOf(one), Source: fromHere(folder, at(one, 'Source')) };
  const binds = listOf(at(accepted, 'Binds')).map((bind) => fromHere(folder, bind));
  const mounts = listOf(at(accepted, 'Mounts')).map(mount);
  return {
    ...accepted,
    ...(binds.length > 0 && { Binds: binds.sort() }),
    ...(mounts.length > 0 && { Mounts: mounts }),
  };
}

const model = (accepted: Settings): Model => modelOf(FIELDS, comparable(accepted), acceptedMounts(accepted));

function unreported(words: string[]): Settings | null {
  const line = orNull(() => parseEngineCommand(words, true));
  if (!line) return null;
  const { prefix, start, command } = line;
  const flags = groupBy(line.flags.filter(isTakenOut), ({ name }) => name).map((same) => [
    same[0].name,
    same.map(({ value }) => value ?? 'true'),
  ]);
  return {
    ...Object.fromEntries(flags),
    client: joinWords([...withoutTimeout(prefix), ...start]),
    // Without the placeholder it is the user's own job, which a probe takes the place of.
    inside: mentions(command, 'workload') ? joinWords(command) : null,
  };
}

export const ENGINE_SETTINGS: SettingsReader = {
  rules: RULES,
  comparable,
  changes: engineMountChanges,
  unreported,
  portable,
  model,
  notation(sandbox) {
    const writers = ['docker', 'podman'].includes(sandbox.runtime) ? containerWriters(sandbox) : null;
    const rephrase = (hint: string): string => hintIn(sandbox.dialect ?? 'flags', hint);
    return writers && { settings: model(sandbox.accepted), writers, rephrase, boundsInodes: true };
  },
};
