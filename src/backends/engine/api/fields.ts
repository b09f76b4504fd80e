// A container's flags, the fields of the engine's create call that they stand for, and docker-py's names for those.
import { at, type Json, listOf, recordOf, type Settings, textOf, wordsOf } from '../../../base/json.ts';
import { parseBytes } from '../../../contract/units.ts';
import { mountOptions } from './mount-options.ts';

export interface Field {
  flag: string;
  /** In the body of the create call. */
  path: string[];
  python: string;
  /** The flag's values, given a field that is set. Null is a switch that is on. */
  read(value: Json): (string | null)[];
  write(value: string): Json;
}

type Kind = Pick<Field, 'read' | 'write'>;

const text: Kind = { read: (value) => [textOf(value)], write: (value) => value };
const on: Kind = { read: () => [null], write: (value) => value !== 'false' };
const count: Kind = { ...text, write: Number };
const bytes: Kind = { ...text, write: (value) => (value === '-1' ? -1 : parseBytes(value)) };
const list: Kind = { read: wordsOf, write: (value) => [value] };
const cores: Kind = {
  read: (value) => [String(Number(value) / 1e9)],
  write: (value) => Math.round(Number(value) * 1e9),
};

const map = (separator: string): Kind => ({
  read: (value) => Object.entries(recordOf(value)).map(([key, item]) => (item ? key + separator + textOf(item) : key)),
  write(value) {
    const [key = '', ...rest] = value.split(separator);
    return { [key]: rest.join(separator) };
  },
});

/** A list of records, each written as its values with these separators between. */
const records = (keys: string[], separators: string, complete = (parts: string[]): string[] => parts): Kind => ({
  read: (value) =>
    listOf(value).map((one) =>
      keys
        .map((key, index) => (at(one, key) === '' ? '' : (separators[index - 1] ?? '') + textOf(at(one, key))))
        .join(''),
    ),
  write(value) {
    const parts = complete(value.split(new RegExp(`[${separators}]`)));
    return [Object.fromEntries(parts.map((part, index) => [keys[index], /^-?\d+$/.test(part) ? Number(part) : part]))];
  },
});

const ulimits = records(['Name', 'Soft', 'Hard'], '=:', ([name = '', soft = '', hard = soft]) => [name, soft, hard]);
const rates = records(['Path', 'Rate'], ':');
const devices = records(['PathOnHost', 'PathInContainer', 'CgroupPermissions'], '::', ([from = '', to = from, may]) => [
  from,
  to,
  may ?? 'rwm',
]);

const ports: Kind = {
  read: (value) =>
    Object.entries(recordOf(value)).flatMap(([port, bindings]) =>
      listOf(bindings).map((one) => {
        const address = textOf(at(one, 'HostIp') || '0.0.0.0').replace(/.*:.*/, '[$&]');
        return `${address}:${textOf(at(one, 'HostPort') ?? '')}:${port}`;
      }),
    ),
  write(value) {
    const [port = '', HostPort = '', ...address] = value.split(':').reverse();
    const HostIp = address.reverse().join(':').replace(/[[\]]/g, '');
    return { [port.includes('/') ? port : `${port}/tcp`]: [{ HostIp, HostPort }] };
  },
};

/** A copy's mounts are read from the list of what was mounted, which also has those that it borrowed. */
const mounts: Kind = {
  read: () => [],
  write(value) {
    const { type, source, target, readOnly, options } = mountOptions(value);
    const given = (name: string): string[] => options.flatMap(([key, item]) => (key === name ? item : []));
    const [[size], [mode], driver] = [given('tmpfs-size'), given('tmpfs-mode'), given('volume-opt')];
    const memory = { ...(size && { SizeBytes: parseBytes(size) }), ...(mode && { Mode: Number.parseInt(mode, 8) }) };
    const Options = Object.assign({}, ...driver.map(map('=').write)) as Settings;
    const mount = { Type: type, ...(source && { Source: source }), Target: target, ReadOnly: readOnly };
    if (driver.length > 0) return [{ ...mount, VolumeOptions: { DriverConfig: { Name: 'local', Options } } }];
    return [{ ...mount, ...((size || mode) && { TmpfsOptions: memory }) }];
  },
};

/** Each entry is a flag, a key and an argument. The last is the flag's own name unless it is given. */
const fields = (kind: Kind, entries: string, top = ['HostConfig']): Field[] =>
  entries.split(',').map((entry) => {
    const [flag = '', key = '', python = flag.replaceAll('-', '_')] = entry.trim().split(/\s+/);
    return { flag, path: [...top, ...key.split('.')], python, ...kind };
  });

export const FIELDS: Field[] = [
  ...fields(text, 'user User, workdir WorkingDir working_dir', []),
  ...fields({ ...list, read: () => [] }, 'env Env environment', []),
  ...fields(
    on,
    `privileged Privileged, read-only ReadonlyRootfs, rm AutoRemove auto_remove, init Init,
    oom-kill-disable OomKillDisable, publish-all PublishAllPorts publish_all_ports`,
  ),
  ...fields(
    text,
    `network NetworkMode network_mode, pid PidMode pid_mode, ipc IpcMode ipc_mode, uts UTSMode uts_mode,
    userns UsernsMode userns_mode, cgroupns CgroupnsMode, cgroup-parent CgroupParent, runtime Runtime,
    cpuset-cpus CpusetCpus, cpuset-mems CpusetMems, log-driver LogConfig.Type log_config.type`,
  ),
  ...fields(
    count,
    `pids-limit PidsLimit, cpu-shares CpuShares, cpu-quota CpuQuota, cpu-period CpuPeriod, blkio-weight BlkioWeight,
    oom-score-adj OomScoreAdj, memory-swappiness MemorySwappiness mem_swappiness`,
  ),
  ...fields(
    bytes,
    `memory Memory mem_limit, memory-swap MemorySwap memswap_limit, memory-reservation MemoryReservation mem_reservation,
    shm-size ShmSize, kernel-memory KernelMemory`,
  ),
  ...fields(cores, 'cpus NanoCpus nano_cpus'),
  ...fields(
    list,
    `cap-add CapAdd, cap-drop CapDrop, security-opt SecurityOpt, group-add GroupAdd, dns Dns, dns-option DnsOptions dns_opt,
    dns-search DnsSearch, add-host ExtraHosts extra_hosts, device-cgroup-rule DeviceCgroupRules device_cgroup_rules`,
  ),
  ...fields({ ...list, read: () => [] }, 'volume Binds volumes'),
  ...fields(mounts, 'mount Mounts mounts'),
  ...fields(map(':'), 'tmpfs Tmpfs'),
  ...fields(map('='), 'sysctl Sysctls sysctls, storage-opt StorageOpt, log-opt LogConfig.Config log_config.config'),
  ...fields(ulimits, 'ulimit Ulimits ulimits'),
  ...fields(devices, 'device Devices devices'),
  ...fields(ports, 'publish PortBindings ports'),
  ...fields(
    rates,
    `device-read-bps BlkioDeviceReadBps, device-write-bps BlkioDeviceWriteBps, device-read-iops BlkioDeviceReadIOps,
    device-write-iops BlkioDeviceWriteIOps`,
  ),
];

export const fieldOf = (flag: string): Field | undefined => FIELDS.find((field) => field.flag === flag);
