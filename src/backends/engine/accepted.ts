import { existsSync, realpathSync } from 'node:fs';
import { type Json, type Settings, without } from '../../base/json.ts';
import { isSecretName } from '../../base/secrets/names.ts';
import { REDACTED } from '../../base/secrets/shapes.ts';
import { joinWords } from '../../base/words.ts';
import { parseBytes } from '../../contract/units.ts';
import { readStart } from '../../host/files.ts';
import { sha256 } from '../../report/fingerprint.ts';
import { recordedOptions, recordedWords } from '../../report/hidden-words.ts';
import { steeringDigests } from '../../settings/variables.ts';
import { PROBE_MOUNT } from '../delivery.ts';
import { type ImageSettings, type Inspection, isPodmans } from './access.ts';
import { isAnonymous } from './mounts.ts';

const INCIDENTAL = ['ContainerIDFile', 'ConsoleSize', 'Annotations', PROBE_MOUNT];

const UNORDERED = [
  'Binds',
  'CapAdd',
  'CapDrop',
  'SecurityOpt',
  'GroupAdd',
  'Ulimits',
  'Mounts',
  'MaskedPaths',
  'ReadonlyPaths',
];

/** A log's or a volume's driver may take anything. */
const DRIVER_OPTIONS = ['Config', 'Options', 'Labels'];

const DEFAULT_PATH = 'PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

const isUnset = (value: Json): boolean => !value || (typeof value === 'object' && Object.keys(value).length === 0);

const isProbeMount = (item: Json): boolean =>
  typeof item === 'string' ? item.split(':')[1] === PROBE_MOUNT : (item as Settings | null)?.Target === PROBE_MOUNT;

const profileAt = (path: string | undefined): string | null =>
  path && existsSync(path) ? (readStart(realpathSync(path), 8 * 2 ** 20)?.toString() ?? null) : null;

function tidy(value: Json | undefined, key: string): Json {
  if (value === undefined) return null;
  if (typeof value === 'string') {
    if (isSecretName(key.toUpperCase().replaceAll('-', '_'))) return REDACTED;
    // A seccomp profile is stored whole by Docker, and as a path by Podman.
    const profile = /^seccomp=(\{.*)$/s.exec(value)?.[1] ?? profileAt(/^seccomp=(\/.*)$/s.exec(value)?.[1]);
    return profile ? `seccomp=${sha256(profile)}` : value;
  }
  if (Array.isArray(value)) {
    const items = value.filter((item) => !isProbeMount(item)).map((item) => tidy(item, ''));
    return UNORDERED.includes(key) ? items.sort((a, b) => (JSON.stringify(a) < JSON.stringify(b) ? -1 : 1)) : items;
  }
  if (value === null || typeof value !== 'object') return value;
  if (DRIVER_OPTIONS.includes(key)) return recordedOptions(value);
  // In these the key is the setting, and an empty value is an ordinary one.
  const keepEmpty = key === 'Tmpfs' || key === 'Volumes';
  const entries = Object.entries(value).map(([name, item]): [string, Json] => [name, tidy(item, name)]);
  return Object.fromEntries(
    entries.filter(([name, item]) => !INCIDENTAL.includes(name) && (keepEmpty || !isUnset(item))),
  );
}

/** What the command line chose for itself. The image's own settings belong to the image's part. */
function launchSettings({ Config }: Inspection, image: ImageSettings | null): Settings {
  const own = without(Config.Env ?? [], [...(image?.Env ?? []), DEFAULT_PATH]);
  const [entrypoint, usual] = [Config.Entrypoint, image?.Entrypoint].map((words) => [words ?? []].flat().join(' '));
  const { StopSignal = null, StopTimeout = null, Domainname = null, NetworkDisabled = null } = Config;
  return {
    Steering: steeringDigests(own.map((entry) => entry.split(/=(.*)/s, 2) as [string, string])),
    Launch: {
      Entrypoint: entrypoint === usual ? null : joinWords(recordedWords(entrypoint?.split(' ') ?? [])) || 'none',
      StopSignal: [15, 'SIGTERM', image?.StopSignal].includes(StopSignal as string) ? null : StopSignal,
      StopTimeout: StopTimeout === 10 ? null : StopTimeout,
      Domainname,
      NetworkDisabled,
    },
  };
}

export function acceptedView(container: Inspection, image: ImageSettings | null): Settings {
  const { Config, HostConfig, AppArmorProfile, OCIRuntime } = container;
  const view = {
    ...HostConfig,
    // Podman's path holds the container's id.
    LogConfig: { ...HostConfig.LogConfig, Path: null },
    OCIRuntime,
    Timeout: Config.Timeout,
    AppArmorProfile,
    User: Config.User,
    WorkingDir: Config.WorkingDir,
    Volumes: Config.Volumes,
    ...launchSettings(container, image),
    Environment: (Config.Env ?? []).map((entry) => entry.split('=')[0] ?? '').sort(),
  };
  const anonymous = (container.Mounts ?? []).filter((mount) => isAnonymous(mount, container));
  const text = anonymous.reduce((all, { Name = '' }) => all.replaceAll(Name, '{anonymous}'), JSON.stringify(view));
  return tidy(JSON.parse(text) as Settings, '') as Settings;
}

const PODMAN_PROCESSES = 2048;

/** Podman keeps the line that it was given. Another number was chosen in containers.conf. */
export function defaultProcesses(container: Inspection): number | undefined {
  const { Config, HostConfig } = container;
  const isAsked = JSON.stringify(Config.CreateCommand ?? []).includes('--pids-limit');
  return isPodmans(container) && !isAsked && HostConfig.PidsLimit === PODMAN_PROCESSES ? PODMAN_PROCESSES : undefined;
}

/** What the log's rotation keeps at most. */
export function logLimit({ HostConfig }: Inspection): number | null {
  const { Type, Size, Config } = HostConfig.LogConfig ?? {};
  // Podman's units are powers of 1,000, and only its own file is bounded.
  const [, amount, unit = ''] = (Type === 'k8s-file' && /^([\d.]+)([kMG]?)B$/.exec(Size ?? '')) || [];
  if (amount) return Math.round(Number(amount) * 1000 ** ['', 'k', 'M', 'G'].indexOf(unit)) || null;
  const local = Type === 'local';
  const size = Config?.['max-size'] ?? (local ? '20m' : null);
  try {
    return size ? parseBytes(size) * Number(Config?.['max-file'] ?? (local ? 5 : 1)) : null;
  } catch {
    return null;
  }
}

/** A driver that sends the log elsewhere keeps a copy in the container's folder too. */
export function logPath({ LogPath, HostnamePath, HostConfig: { LogConfig } }: Inspection): string | undefined {
  if (LogConfig?.Type === 'none') return undefined;
  return (
    LogPath || LogConfig?.Path || (/journald|syslog/.test(LogConfig?.Type ?? '') ? '/var/log/journal' : HostnamePath)
  );
}
