import { groupBy } from '../../base/distinct.ts';
import { at, type Json, listOf, recordOf, type Settings, textOf, wordsOf } from '../../base/json.ts';
import { fromHere } from '../../base/paths.ts';
import { joinWords } from '../../base/words.ts';
import { mentions } from '../../contract/placeholders.ts';
import type { Limits } from '../../contract/types.ts';
import { orNull } from '../../host/files.ts';
import {
  capabilities,
  grants,
  guard,
  guards,
  harmless,
  type Judge,
  limit,
  OWN_KERNEL,
  profile,
  ranked,
  reversed,
  risk,
} from '../../report/changes/directions.ts';
import { variables } from '../../report/changes/variables.ts';
import type { Rules } from '../../report/changes/walk.ts';
import type { SettingsReader } from '../backend.ts';
import { isTakenOut } from './adapt.ts';
import { parseEngineCommand } from './command-line.ts';
import { withoutTimeout } from './command-line-prefix.ts';
import { engineMountChanges, MOUNT_KEYS } from './mount-settings.ts';

/** Any other value is a namespace or a network of the container's own. */
const SHARING = [/^none$/, null, /^shareable$/, /^(container|ns):/, /^host$/];

const namespace = ranked((mode) => {
  const rank = SHARING.findIndex((pattern) => pattern?.test(textOf(mode)));
  return rank === -1 ? 1 : rank;
});

/** With no user, the engine takes root. */
const user = ranked((name) => Number(name === null || /^(0|root)(:|$)/.test(textOf(name))));

const runtime = ranked((name) => {
  if (OWN_KERNEL.test(textOf(name))) return 0;
  return /\b(runc|crun)\b/.test(textOf(name)) ? 1 : Number.NaN;
});

const logFiles: Judge = (old, now) => limit(old ?? 1, now ?? 1);

const LIMITS = ['Memory', 'MemorySwap', 'KernelMemory', 'PidsLimit', 'NanoCpus', 'ShmSize', 'Timeout'];
const RATES = ['BlkioDeviceReadBps', 'BlkioDeviceWriteBps', 'BlkioDeviceReadIOps', 'BlkioDeviceWriteIOps'];

const GRANTS = [
  'GroupAdd',
  'Devices',
  'DeviceCgroupRules',
  'DeviceRequests',
  'VolumesFrom',
  'Links',
  'Ports',
  'publish',
];

const each = (fields: string[], judge: Judge): Rules => Object.fromEntries(fields.map((field) => [field, judge]));

const RULES: Rules = {
  ...each([...LIMITS, ...RATES.map((name) => `${name}.*`), 'Ulimits.*', 'StorageOpt.size'], limit),
  ...each(GRANTS, grants),
  ...each(['MaskedPaths', 'ReadonlyPaths'], guards),
  ...each(['Privileged', 'PublishAllPorts', 'OomKillDisable', 'PortBindings.*', 'Volumes.*'], risk),
  ...each(['ReadonlyRootfs', 'AutoRemove', 'CpusetCpus', 'SecurityOpt.no-new-privileges'], guard),
  ...each(['NetworkMode', 'PidMode', 'IpcMode', 'UTSMode', 'UsernsMode', 'CgroupnsMode'], namespace),
  ...each(['SecurityOpt.seccomp', 'SecurityOpt.apparmor', 'SecurityOpt.label'], profile),
  'LogConfig.Config.max-size': limit,
  'LogConfig.Config.max-file': logFiles,
  CapAdd: capabilities,
  CapDrop: reversed(capabilities),
  AppArmorProfile: (old, now) => profile(old ?? 'unconfined', now ?? 'unconfined'),
  Environment: variables,
  ...each(['WorkingDir', 'Init', 'origin'], harmless),
  OCIRuntime: runtime,
  User: user,
  Runtime: runtime,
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

function limits({ PidsLimit, Memory, NanoCpus }: Settings): Limits {
  const amounts = { processes: Number(PidsLimit), memory: Number(Memory), cpu: Number(NanoCpus) / 1e9 };
  return Object.fromEntries(Object.entries(amounts).filter(([, amount]) => amount > 0));
}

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
  limits,
};
