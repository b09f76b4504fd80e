// A container's flags in the words of whatever starts it: the engine's API, docker-py or devcontainer.json.
import { at, isMap, type Json, listOf, nested, type Settings, textOf } from '../../../base/json.ts';
import type { Dialect } from '../../../contract/names.ts';
import { merged } from '../../../settings/yaml-lines.ts';
import { type EngineFlag, flagWords } from '../command-line.ts';
import { fieldOf } from './fields.ts';

export type OwnDialect = Exclude<Dialect, 'flags'>;

function inApi({ name, value }: EngineFlag): Settings {
  // The client empties these itself, and the engine knows no such option.
  if (value === 'systempaths=unconfined') return { HostConfig: { MaskedPaths: [], ReadonlyPaths: [] } };
  const field = fieldOf(name);
  return field ? nested(field.path, field.write(value ?? '')) : {};
}

function inPython({ name, value }: EngineFlag): Settings {
  const field = fieldOf(name);
  if (!field || value === 'systempaths=unconfined') return {};
  const written = name === 'device' ? [value] : field.write(value ?? '');
  return nested(field.python.split('.'), written);
}

const OWN_KEYS: Record<string, string> = { 'cap-add': 'capAdd', 'security-opt': 'securityOpt', mount: 'mounts' };

function inDevcontainer(one: EngineFlag): Settings {
  const { name, value } = one;
  const [variable = '', content = ''] = (value ?? '').split(/=(.*)/s);
  if (name === 'user') return { containerUser: value, remoteUser: value };
  if (name === 'env') return { containerEnv: { [variable]: content } };
  if (name === 'privileged') return { privileged: true };
  const key = OWN_KEYS[name];
  return key ? { [key]: [value] } : { runArgs: flagWords([one]) };
}

const WRITERS = { api: inApi, python: inPython, devcontainer: inDevcontainer };

export const settingsIn = (dialect: OwnDialect, flags: EngineFlag[]): Settings => merged(flags.map(WRITERS[dialect]));

/** As the language writes a value, on one line. */
function literal(value: Json, isPython: boolean): string {
  if (Array.isArray(value)) return `[${value.map((item) => literal(item, isPython)).join(', ')}]`;
  if (!isMap(value)) return isPython && typeof value === 'boolean' ? (value ? 'True' : 'False') : JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, item]) => `${JSON.stringify(key)}: ${literal(item, isPython)}`)
    .join(', ')}}`;
}

/** One for each key. */
export function linesIn(dialect: OwnDialect, flags: EngineFlag[]): string[] {
  const { HostConfig = {}, ...top } = settingsIn(dialect, flags);
  const entries = [
    ...Object.entries(top),
    ...Object.entries(HostConfig as Settings).map(([key, value]) => [`HostConfig.${key}`, value] as const),
  ];
  const lines = entries.map(([key, value]) => {
    if (dialect === 'python') return `${key}=${literal(value, true)}`;
    return `${dialect === 'api' ? key : `"${key}"`}: ${literal(value, false)}`;
  });
  // A devcontainer's settings go through the client, which alone reads a file.
  return dialect === 'devcontainer'
    ? lines
    : lines.map((line) => line.replace(/"seccomp=([^"]*\.json)"/, '"seccomp=" + the text of $1'));
}

/** The key that holds a flag, if the dialect has one. */
export const keyIn = (dialect: OwnDialect, one: EngineFlag): string | undefined =>
  linesIn(dialect, [one])[0]?.split(/[:=]/)[0];

/** The engine takes a seccomp profile as text, and only its client reads a file. */
export function withProfileText(settings: Settings, file: string, text: string): Settings {
  const inline = (options: Json): Json =>
    listOf(options).map((one) =>
      textOf(one).startsWith('seccomp=') && textOf(one).endsWith(file) ? `seccomp=${text}` : one,
    );
  const { HostConfig, security_opt } = settings;
  return {
    ...settings,
    ...(security_opt && { security_opt: inline(security_opt) }),
    ...(isMap(HostConfig) &&
      HostConfig.SecurityOpt && { HostConfig: { ...HostConfig, SecurityOpt: inline(at(HostConfig, 'SecurityOpt')) } }),
  };
}

const SPELLINGS: Record<string, string> = { v: 'volume', e: 'env', p: 'publish', P: 'publish-all' };

/** A sentence about flags, with the dialect's keys in their places. */
export function hintIn(dialect: Dialect, hint: string): string {
  if (dialect === 'flags' || dialect === 'devcontainer') return hint;
  return hint.replace(/(?<![\w-])--?([a-zA-Z][a-z-]*)/g, (word, name: string) => {
    const field = fieldOf(SPELLINGS[name] ?? name);
    return field ? (dialect === 'api' ? field.path.join('.') : field.python) : word;
  });
}
