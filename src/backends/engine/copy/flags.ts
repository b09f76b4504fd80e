// The flags that give a new container the settings of one that an engine has described.
import { existsSync } from 'node:fs';
import { at, type Json, listOf, recordOf, textOf, wordsOf } from '../../../base/json.ts';
import { type Inspection, isPodmans } from '../access.ts';
import { FIELDS, fieldOf } from '../api/fields.ts';
import { csv, mountedBy, mountFlag } from '../api/mount-options.ts';
import { type EngineFlag, parseEngineCommand } from '../command-line.ts';
import { announcedMounts } from '../mounts.ts';
import { flag } from '../writing/slots.ts';

/** Podman's, which its description leaves out. */
const PODMANS_OWN =
  /^([ug]idmap|sub[ug]idname|timeout|stop-timeout|read-only-tmpfs|cgroups|cgroup-conf|no-hosts|passwd|systemd|umask|image-volume|http-proxy)$/;

/** They say nothing about confinement, or are copied from the description. */
const BESIDE_THE_POINT =
  /^(name|hostname|detach|interactive|tty|attach|quiet|pull|replace|restart|rmi|entrypoint|expose|platform|arch|tz|sig-proxy|stop-signal|sdnotify|annotation|network-alias|ip6?|mac-address|volumes-from|volume|mount|\w*-?[cp]idfile|(env|unsetenv|label|health|no-health).*)$/;

/** Any other driver would send the probes' output, with the original's credentials, to where production's goes. */
const LOCAL_LOG = /^(json-file|local|k8s-file|journald|none)$/;

/** They are left unsaid, since an older library may not know the setting. If the engine has others, the comparison shows that. */
const DEFAULTS = [
  `cgroupns=${existsSync('/sys/fs/cgroup/cgroup.controllers') ? 'private' : 'host'}`,
  'network=default',
  'shm-size=67108864',
  'memory-swappiness=-1',
  'runtime=oci',
  'cgroup-parent=user.slice',
];

function describedFlags(container: Inspection): EngineFlag[] {
  const { Config, HostConfig } = container;
  const body = { User: Config.User, WorkingDir: Config.WorkingDir, HostConfig } as Json;
  const flags = FIELDS.flatMap(({ flag: name, path, read }) => {
    const value = at(body, ...path);
    const isSet = value || (value === 0 && name === 'memory-swappiness' && !isPodmans(container));
    return isSet ? read(value).map((one) => flag(name, one)) : [];
  });
  const isUnmasked =
    !HostConfig.Privileged && Array.isArray(HostConfig.MaskedPaths) && HostConfig.MaskedPaths.length === 0;
  return [
    ...flags.filter(({ name, value }) => !DEFAULTS.includes(`${name}=${value}`)),
    ...(isUnmasked ? [flag('security-opt', 'systempaths=unconfined')] : []),
  ];
}

/** Podman keeps the line that it was given, which says more than its description. */
function typedFlags({ Config }: Inspection): EngineFlag[] | undefined {
  const words = wordsOf(Config.CreateCommand ?? null);
  const action = words.findIndex((word) => word === 'run' || word === 'create');
  return action < 0 ? undefined : parseEngineCommand(['podman', 'run', ...words.slice(action + 1)], false)?.flags;
}

/** A namespace that the original has joined is its own too, so the copy stays out of it. */
function keptApart(flags: EngineFlag[], { Config, HostConfig }: Inspection): EngineFlag[] {
  const isJoined = (value: Json): boolean => /^(container|ns):/.test(textOf(value));
  const isOffline = Config.NetworkDisabled || isJoined(HostConfig.NetworkMode ?? null);
  const isLogLocal = LOCAL_LOG.test(HostConfig.LogConfig?.Type ?? 'none');
  const goes = ({ name, value }: EngineFlag): boolean =>
    isJoined(value) ||
    (Boolean(isOffline) && /^(network|publish|dns)/.test(name)) ||
    (name.startsWith('log-') && (!isLogLocal || /^path=/.test(value ?? '')));
  return [
    ...flags.filter((one) => !goes(one)),
    ...(isOffline ? [flag('network', 'none')] : []),
    ...(isLogLocal ? [] : [flag('log-driver', 'none')]),
  ];
}

/** Memory and volumes that the engine made for the original alone are made anew. The others keep their real sources here. */
function mountFlags(container: Inspection, typed: EngineFlag[] | undefined): EngineFlag[] {
  const asked = listOf(container.HostConfig.Mounts ?? null);
  const anew = (type: string, point: string, readOnly: boolean): EngineFlag => {
    const given = asked.find((one) => at(one, 'Target') === point) ?? null;
    const [size, mode] = [at(given, 'TmpfsOptions', 'SizeBytes'), at(given, 'TmpfsOptions', 'Mode')];
    const options = Object.entries(recordOf(at(given, 'VolumeOptions', 'DriverConfig', 'Options')));
    const cells = [
      ...[`type=${type}`, `target=${point}`, ...(readOnly ? ['readonly'] : [])],
      ...(size ? [`tmpfs-size=${size}`] : []),
      ...(mode ? [`tmpfs-mode=${Number(mode).toString(8)}`] : []),
      ...options.map(([key, value]) => `volume-opt=${key}=${textOf(value)}`),
    ];
    return typed?.find((one) => mountedBy(one)?.target === point) ?? flag('mount', csv(cells));
  };
  const announced = announcedMounts(container, false);
  const listed = (container.Mounts ?? []).flatMap((mount) => {
    const { Type, Name, Source = '', Destination: target } = mount;
    const readOnly = at(mount, 'RW') === false;
    const origin = announced.find(({ point }) => point === target)?.origin;
    if (Type === 'tmpfs' || origin === 'harness') return [];
    if (origin === 'fresh') return anew(Type, target, readOnly);
    const options = wordsOf(at(mount, 'Options')).map((option): [string, string] => [option, '']);
    return mountFlag({ type: Name ? 'volume' : 'bind', source: Name || Source, target, readOnly, options });
  });
  const inMemory = asked.filter((one) => at(one, 'Type') === 'tmpfs');
  return [
    ...listed,
    ...inMemory.map((one) => anew('tmpfs', textOf(at(one, 'Target')), at(one, 'ReadOnly') === true)),
    ...(typed ?? []).filter((one) => mountedBy(one)?.type === 'tmpfs'),
  ];
}

/** All but its variables. `uncopied` names what no comparison with the copy would show. */
export function copiedFlags(container: Inspection): { flags: EngineFlag[]; uncopied: string[] } {
  const typed = typedFlags(container);
  const telling = typed?.filter(({ name }) => !BESIDE_THE_POINT.test(name));
  const isKnown = ({ name }: EngineFlag): boolean => Boolean(fieldOf(name)) || PODMANS_OWN.test(name);
  const networks = Object.keys(container.NetworkSettings?.Networks ?? {});
  return {
    flags: [
      ...keptApart(telling?.filter(isKnown) ?? describedFlags(container), container),
      ...mountFlags(container, typed),
    ],
    uncopied: [
      ...(telling ?? []).flatMap((one) => (isKnown(one) ? [] : `--${one.name}`)),
      ...(isPodmans(container) && !typed ? ['MaskedPaths'] : []),
      ...(networks.length > 1 ? ['Networks'] : []),
    ],
  };
}
