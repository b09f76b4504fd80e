// Codex's settings: the system's, the user's, a profile's, the project's, the managed ones, and those on its command line.

import { join } from 'node:path';
import { UsageError } from '../../../base/errors.ts';
import { at, isMap, type Json, keysOf, nested, recordOf, type Settings, textOf, wordsOf } from '../../../base/json.ts';
import {
  COMMAND_LINE,
  hostDenial,
  type Layer,
  leavesOf,
  merged,
  OUTSIDE,
  picked,
  takeFlag,
  UNLISTED,
  untested,
  WHY,
} from '../layers.ts';
import type { Place } from '../place.ts';
import type { Denial, Reading, Rule } from '../types.ts';

const SYSTEM = '/etc/codex';
const RULE_KEYS = `sandbox_mode sandbox_workspace_write default_permissions permissions approval_policy approvals_reviewer
  allow_login_shell shell_environment_policy.inherit shell_environment_policy.exclude shell_environment_policy.include_only
  shell_environment_policy.filters shell_environment_policy.ignore_default_excludes allowed_sandbox_modes
  allowed_approval_policies allowed_permission_profiles experimental_network rules`;
/** These choose its tools. */
const TOOL_KEYS = 'model features tools web_search';
const PROGRAM_KEYS = 'hooks mcp_servers plugins';

/** A path that stands for each of Codex's own names for a place. */
const PLACES: Record<string, string> = { ':root': OUTSIDE.what, ':tmpdir': '/tmp', ':slash_tmp': '/tmp' };

/** The profile after those that it extends. */
function lineageOf(settings: Json, name: string, seen: string[] = []): string[] {
  const profile = at(settings, 'permissions', name);
  return seen.includes(name)
    ? []
    : [...(at(profile, 'extends') ? lineageOf(settings, textOf(at(profile, 'extends')), [...seen, name]) : []), name];
}

/** The paths that a key of a profile's `filesystem` names. */
function pathsOf(place: Place, [top = '', below = '.']: string[], roots: string[]): string[] {
  if (top === ':root' && below !== '.') return [join('/', below)];
  const tops = /^:(workspace|project)_roots$/.test(top) ? roots : top.startsWith(':') ? (PLACES[top] ?? []) : top;
  return [tops].flat().map((one) => place.absolute(below, place.absolute(one)));
}

function denialsOf(place: Place, [section, ...keys]: string[], access: string, roots: string[]): Denial[] {
  if (section === 'network' && keys[0] === 'domains')
    return access === 'deny' ? [hostDenial(keys[1] ?? '')] : keys[1] === '*' ? [] : [UNLISTED];
  if (section !== 'filesystem') return [];
  const kinds = /^(deny|none)$/.test(access)
    ? (['read', 'write'] as const)
    : access === 'read'
      ? (['write'] as const)
      : [];
  return pathsOf(place, keys, roots).flatMap((path) => kinds.map((kind) => ({ kind, what: place.entry(path) })));
}

function rulesIn(
  place: Place,
  { file, settings }: Layer,
  profiles: string[],
  roots: string[],
  setsAside: boolean,
): Rule[] {
  return leavesOf(picked(settings, RULE_KEYS)).map(({ keys, value }): Rule => {
    const [key, profile = '', ...rest] = keys;
    const text = `${keys.map((one) => (/^[\w-]+$/.test(one) ? one : JSON.stringify(one))).join('.')} = ${JSON.stringify(value)}`;
    if (keys.join('.') === 'permissions.filesystem.deny_read')
      return { text, file, denies: [{ kind: 'read', what: place.entry(textOf(value)) }] };
    if (key === 'experimental_network' && profile === 'denied_domains')
      return { text, file, denies: [hostDenial(textOf(value))] };
    if (key === 'sandbox_workspace_write' && setsAside)
      return untested(text, file, 'it has no effect beside the profile that default_permissions chooses');
    if (key !== 'permissions') return untested(text, file, profile === 'writable_roots' ? WHY.allows : WHY.setting);
    if (!profiles.includes(profile)) return untested(text, file, 'default_permissions does not choose its profile');
    const denies = denialsOf(place, rest, textOf(value), roots);
    return denies.length > 0
      ? { text, file, denies }
      : untested(text, file, /^(write|allow|read)$/.test(textOf(value)) ? WHY.allows : WHY.setting);
  });
}

/** A value that is no TOML is text. */
async function overrideOf(place: Place, setting: string): Promise<Settings> {
  const [key = '', ...value] = setting.split('=');
  return (
    (await place.settings('--config.toml', setting).catch(() => null)) ?? nested(key.trim().split('.'), value.join('='))
  );
}

async function layersOf(
  place: Place,
): Promise<{ layers: Layer[]; files: Reading['files']; flags: string[]; programs: Rule[] }> {
  const [folder, copies] = [
    place.absolute(place.environment.CODEX_HOME || '~/.codex', process.cwd()),
    join(place.home, '.codex'),
  ];
  const own = place.flags.includes('--ignore-user-config')
    ? []
    : ['config.toml', ...takeFlag(place.flags, '-p --profile').values.map((name) => `${name}.config.toml`)];
  const projects = place.lineage.filter((top) => top !== place.home).map((top) => join(top, '.codex'));
  const paths = [
    `${SYSTEM}/config.toml`,
    ...own.map((name) => join(folder, name)),
    ...projects.map((one) => join(one, 'config.toml')),
    COMMAND_LINE,
    `${SYSTEM}/managed_config.toml`,
    `${SYSTEM}/requirements.toml`,
  ];
  const copyAt = (path: string): string => (path.startsWith(`${folder}/`) ? copies + path.slice(folder.length) : path);
  const keys = `${RULE_KEYS} ${TOOL_KEYS} ${place.withHooks ? PROGRAM_KEYS : ''}`.trim();
  const { values, rest: flags } = takeFlag(place.flags, '-c --config');
  const overrides = await Promise.all(values.map((one) => overrideOf(place, one)));
  const [layers, files, programs]: [Layer[], Reading['files'], Rule[]] = [[], {}, []];
  for (const path of paths) {
    const whole = path === COMMAND_LINE ? merged(overrides, true) : await place.settings(path);
    if (!whole) continue;
    const file = path === COMMAND_LINE ? path : place.shown(path);
    const trust = Object.entries(recordOf(whole.projects ?? null)).filter(([top]) => place.lineage.includes(top));
    layers.push({ file, settings: picked(whole, keys) });
    if (path !== COMMAND_LINE)
      files[copyAt(path)] = {
        ...picked(whole, keys),
        ...(trust.length > 0 && { projects: Object.fromEntries(trust) }),
      };
    programs.push(
      ...PROGRAM_KEYS.split(' ').flatMap((key) =>
        keysOf(at(whole, key)).map((name) => untested(`${key}.${name}`, file, WHY.program)),
      ),
    );
  }
  for (const top of [folder, ...projects]) {
    for (const path of [
      ...place.filesIn(join(top, 'rules'), '.rules'),
      ...place.filesIn(join(top, 'hooks.json'), ''),
    ]) {
      const [text, isHook] = [place.text(path) ?? '', path.endsWith('.json')];
      if (!isHook || place.withHooks) files[copyAt(path)] = text;
      if (isHook) programs.push(untested('hooks', place.shown(path), WHY.program));
      else
        layers.push({
          file: place.shown(path),
          settings: {
            commands: text.match(/^\w+\([\s\S]*?\)\s*$/gm)?.map((one) => one.replace(/\s+/g, ' ').trim()) ?? [],
          },
        });
    }
  }
  const kept = values.filter((_, index) => keysOf(picked(overrides[index] ?? {}, keys)).length > 0);
  return { layers, files, programs, flags: [...flags, ...kept.map((one) => `--config=${one}`)] };
}

/** With no decision, a rule allows. */
const isAllowing = (rule: string): boolean => !/decision *= *["'](prompt|forbidden)/.test(rule);

/** The command that a prefix_rule names. Of a choice, the first is taken. */
const commandOf = (rule: string): string =>
  (/pattern *= *\[(.*?)\] *(?:, *\w+ *=|,? *\))/.exec(rule)?.[1] ?? '')
    .replace(/\[([^,\]]*)[^\]]*\]/g, '$1')
    .match(/[^"',\s]+/g)
    ?.join(' ') ?? '';

function modeIn(flags: string[]): string | undefined {
  if (flags.some((flag) => /^(--yolo|--dangerously-bypass-approvals)/.test(flag))) return 'danger-full-access';
  return flags.some((flag) => /^--(full-auto|approve-for-me)$/.test(flag))
    ? 'workspace-write'
    : takeFlag(flags, '-s --sandbox').values.at(-1);
}

export async function readCodex(place: Place): Promise<Reading> {
  const { layers, files, flags, programs } = await layersOf(place);
  const [mode, named] = [modeIn(flags), takeFlag(flags, '-P --permission-profile').values.at(-1)];
  layers.push({
    file: COMMAND_LINE,
    settings: { ...(mode && { sandbox_mode: mode }), ...(named && { default_permissions: named }) },
  });
  const settings = merged(
    layers.map((layer) => layer.settings),
    true,
  );
  const chosen = settings.default_permissions;
  if (typeof chosen === 'string' && !chosen.startsWith(':') && !isMap(at(settings, 'permissions', chosen)))
    throw new UsageError(
      `${layers.findLast((layer) => layer.settings.default_permissions)?.file}: there is no permission profile named ${JSON.stringify(chosen)}`,
    );
  const profiles = typeof chosen === 'string' ? lineageOf(settings, chosen) : [];
  const isProfiled = !settings.sandbox_mode && typeof chosen === 'string' && !chosen.startsWith(':');
  const profile = merged(profiles.map((name) => recordOf(at(settings, 'permissions', name))));
  const further = [
    ...leavesOf(profile.workspace_roots ?? []).flatMap(({ keys: [key], value }) =>
      value === false ? [] : (key ?? textOf(value)),
    ),
    ...takeFlag(flags, '--add-dir').values,
  ];
  const roots = ['.', ...further];
  const written = leavesOf(profile.filesystem ?? {}).filter(({ value }) => value === 'write');
  const writable = [
    ...written.flatMap(({ keys }) => (keys.join() === ':root' ? '/' : pathsOf(place, keys, roots))),
    ...[...further, ...wordsOf(at(settings, 'sandbox_workspace_write', 'writable_roots'))].map((path) =>
      place.absolute(path),
    ),
  ];
  const domains = Object.entries(recordOf(at(profile, 'network', 'domains')));
  const allowed = domains.flatMap(([host, access]) => (access === 'allow' ? host : []));
  const isOnline = settings.sandbox_mode
    ? at(settings, 'sandbox_workspace_write', 'network_access')
    : at(profile, 'network', 'enabled');
  const hosts = !isOnline ? [] : allowed.length > 0 ? allowed : ['*'];
  const rules = layers.flatMap((layer) => [
    ...rulesIn(place, layer, profiles, roots, isProfiled),
    ...wordsOf(layer.settings.commands ?? null).map((text) =>
      untested(text, layer.file, isAllowing(text) ? WHY.allows : WHY.command),
    ),
  ]);
  // The last of these says which sandbox there is, even if that is none.
  const choice = rules.findLast(({ text }) =>
    text.startsWith(settings.sandbox_mode ? 'sandbox_mode =' : 'default_permissions ='),
  );
  const sandbox = {
    text: choice?.text ?? 'its sandbox',
    file: choice?.file ?? 'its defaults',
    denies: [OUTSIDE, UNLISTED],
    isSandbox: true,
  };
  return {
    rules: [sandbox, ...rules.filter((rule) => rule !== choice), ...programs],
    files,
    settings,
    flags,
    writable,
    hosts,
    exits: layers
      .flatMap((layer) => wordsOf(layer.settings.commands ?? null))
      .filter(isAllowing)
      .map(commandOf),
  };
}
