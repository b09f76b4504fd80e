// The keys of a Compose service that stand for a container's flags.

import type { Settings } from '../../../base/json.ts';
import { merged } from '../../../settings/yaml-lines.ts';
import type { EngineFlag } from '../command-line.ts';

const KEYS: Record<string, string> = {
  network: 'network_mode',
  'read-only': 'read_only',
  'pids-limit': 'pids_limit',
  memory: 'mem_limit',
  'memory-swap': 'memswap_limit',
  workdir: 'working_dir',
  'cap-add': 'cap_add',
  'cap-drop': 'cap_drop',
  'security-opt': 'security_opt',
  volume: 'volumes',
  mount: 'volumes',
  device: 'devices',
  env: 'environment',
  publish: 'ports',
};

const LISTS = ['cap_add', 'cap_drop', 'security_opt', 'volumes', 'devices', 'tmpfs'];

export const composeKey = (name: string): string => KEYS[name] ?? name;

function longForm(mount: string): Settings {
  const {
    type = 'volume',
    source = '',
    target = '',
    ...rest
  } = Object.fromEntries(mount.split(',').map((part) => part.split(/=(.*)/s))) as Record<string, string | undefined>;
  return { type, source, target, ...('readonly' in rest && { read_only: true }) };
}

function settingOf({ name, value }: EngineFlag): Settings {
  const [first = '', rest = ''] = (value ?? '').split(/=(.*)/s);
  if (name === 'log-driver') return { logging: { driver: value } };
  if (name === 'log-opt') return { logging: { options: { [first]: rest } } };
  if (name === 'ulimit') return { ulimits: { [first]: Number.parseInt(rest, 10) } };
  if (name === 'env') return { environment: { [first]: rest } };
  if (name === 'mount') return { volumes: [longForm(value ?? '')] };
  const key = composeKey(name);
  if (LISTS.includes(key)) return { [key]: [value] };
  return { [key]: value === null || (['pids_limit', 'cpus'].includes(key) ? Number(value) : value) };
}

export const composeSettings = (flags: EngineFlag[]): Settings => merged(flags.map(settingOf));
