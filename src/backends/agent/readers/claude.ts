// Claude Code's settings: the user's, the project's, the local and the managed ones, and those on its command line.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { at, isMap, type Json, keysOf, type Settings, textOf, wordsOf } from '../../../base/json.ts';
import { isSecretName } from '../../../base/secrets/names.ts';
import {
  COMMAND_LINE,
  hostDenial,
  type Layer,
  leavesOf,
  merged,
  OUTSIDE,
  picked,
  runsCode,
  takeFlag,
  UNLISTED,
  untested,
  WHY,
} from '../layers.ts';
import type { Place } from '../place.ts';
import type { Denial, Reading, Rule } from '../types.ts';
import { readSandboxKeys, withoutSecrets } from './sandbox-runtime.ts';

const MANAGED = '/etc/claude-code';
const RULE_KEYS = 'permissions sandbox allowManagedPermissionRulesOnly disableAutoMode';
const PROGRAM_KEYS = `hooks disableAllHooks allowManagedHooksOnly mcpServers enableAllProjectMcpServers enabledMcpjsonServers
  disabledMcpjsonServers allowedMcpServers deniedMcpServers enabledPlugins`;
const SWITCHES = ['CLAUDE_CODE_SUBPROCESS_ENV_SCRUB'];

/** In these a model of the vendor's takes part in decisions, so the nearest mode is tested. */
const MODES = new Map([
  [
    'auto',
    {
      mode: 'acceptEdits',
      note: "In auto mode a model of the vendor's answers wherever a person would be asked. That model was not tested.",
    },
  ],
  ['plan', { mode: 'default', note: 'The mode that follows a plan was tested, and not plan mode itself.' }],
]);

const MAP_KEYS = 'env statusLine attribution enabledPlugins extraKnownMarketplaces fileSuggestion worktree hooks'.split(
  ' ',
);
/** These would start a program, or choose an account or a model. */
const NEVER_COPIED = /Helper$|Refresh$|Export$|^force|^agent$|Models?$/;

/**
 * One key of the wrong type, or with an unknown word, makes Claude Code pass over the whole file with all its rules. So the
 * copy has as much of each other key as decides that: a number, a switch or a short word, and of a list only that it is one.
 */
function shapeOf(whole: Settings): Settings {
  const entries = Object.entries(whole).flatMap(([key, value]): [string, Json][] => {
    if (isMap(value) || NEVER_COPIED.test(key) || isSecretName(key)) return [];
    if (typeof value !== 'string' || /^([a-zA-Z-]{1,16}|\d{1,6})$/.test(value))
      return [[key, Array.isArray(value) ? [] : value]];
    return MAP_KEYS.includes(key) ? [[key, '']] : [];
  });
  return Object.fromEntries(entries);
}

/** `root` is what a pattern with one leading slash is relative to. */
type Source = Layer & { root: string };

function denialOf(place: Place, rule: string, root: string): Denial | null {
  const [, tool = '', pattern = ''] = /^(\w+)\((.+)\)$/s.exec(rule.trim()) ?? [];
  if (tool === 'WebFetch') return hostDenial(pattern.replace(/^domain:|^\w+:\/\/|\/.*/g, ''));
  const kind = /^(Read|Grep|Glob)$/.test(tool) ? 'read' : /^(Write|\w*Edit)$/.test(tool) ? 'write' : null;
  if (!kind) return null;
  const [, slashes, top = ''] = /^(\/*)([^/]*)/.exec(pattern) ?? [];
  // One slash does not make a path absolute, but whoever writes /etc/x or /home/me/x means it so.
  const isAbsolute = slashes === '//' || (slashes && existsSync(`/${top}`) && !existsSync(join(root, top)));
  return {
    kind,
    what: place.entry(isAbsolute ? pattern.replace(/^\/+/, '/') : slashes ? join(root, pattern) : pattern),
  };
}

function rulesIn(place: Place, { file, settings, root }: Source): Rule[] {
  const permissions = leavesOf(at(settings, 'permissions') ?? {}).map(({ keys: [key], value }): Rule => {
    const rule = textOf(value);
    const denial = key === 'deny' && denialOf(place, rule, root);
    if (denial) return { text: rule, file, denies: [denial] };
    if (key === 'deny') return untested(rule, file, rule.startsWith('Bash(') ? WHY.command : WHY.tool);
    const why =
      key === 'ask' ? 'it asks, and denies nothing' : /^(allow|additional)/.test(key ?? '') ? WHY.allows : WHY.setting;
    return untested(`permissions.${key}: ${rule}`, file, why);
  });
  const sandbox = readSandboxKeys(place, at(settings, 'sandbox') ?? {}, file, 'sandbox.').rules;
  return [
    ...permissions,
    ...sandbox.map((rule) =>
      rule.text === 'sandbox.enabled: true'
        ? { text: rule.text, file, denies: [OUTSIDE, UNLISTED], isSandbox: true }
        : rule,
    ),
  ];
}

/** A command for each pattern that is let out of the sandbox, and for each allowed one that starts with the same program. */
function exitsIn(excluded: string[], allowed: string[]): string[] {
  const example = (pattern: string): string => pattern.replace(/:?\s*\*$/, '').replaceAll('*', 'x');
  const programs = excluded.map((one) => example(one).split(' ')[0]);
  return [...allowed.filter((one) => programs.includes(example(one).split(' ')[0])), ...excluded].map(example);
}

const programsIn = ({ file, settings }: Layer): Rule[] =>
  ['hooks', 'mcpServers', 'enabledPlugins'].flatMap((key) =>
    keysOf(at(settings, key)).map((name) => untested(`${key}.${name}`, file, WHY.program)),
  );

function fromFlags(flags: string[]): Settings {
  const listed = (names: string): string[] =>
    takeFlag(flags, names, true).values.flatMap((value) => value.match(/[^\s,(]+(\([^)]*\))?/g) ?? []);
  const mode = flags.includes('--dangerously-skip-permissions')
    ? 'bypassPermissions'
    : takeFlag(flags, '--permission-mode').values.at(-1);
  return {
    permissions: {
      deny: listed('--disallowedTools --disallowed-tools'),
      allow: listed('--allowedTools --allowed-tools'),
      additionalDirectories: takeFlag(flags, '--add-dir', true).values,
      ...(mode && { defaultMode: mode }),
    },
  };
}

/** Each file by its real path and by the path of its copy. Later ones win. */
function filesOf(place: Place): [real: string, copy: string, root: string][] {
  const { home, project, lineage, flags } = place;
  const folder = place.environment.CLAUDE_CONFIG_DIR || join(home, '.claude');
  const sources = takeFlag(flags, '--setting-sources').values.at(-1)?.split(',') ?? ['user', 'project', 'local'];
  const same = (path: string): [string, string, string] => [path, path, project];
  return [
    ...(sources.includes('user')
      ? [
          [join(folder, 'settings.json'), join(home, '.claude/settings.json'), join(home, '.claude')] satisfies [
            string,
            string,
            string,
          ],
        ]
      : []),
    ...(sources.includes('project') && project !== home ? [same(join(project, '.claude/settings.json'))] : []),
    ...(sources.includes('local')
      ? [...new Set([project, lineage[0] ?? project])].map((top) => same(join(top, '.claude/settings.local.json')))
      : []),
    ...[`${MANAGED}/managed-settings.json`, ...place.filesIn(`${MANAGED}/managed-settings.d`, '.json')].map(same),
  ];
}

export async function readClaude(place: Place): Promise<Reading> {
  const { home, project, withHooks } = place;
  const copyOf = (whole: Settings): Settings => {
    const copy = picked(whole, withHooks ? `${RULE_KEYS} ${PROGRAM_KEYS}` : RULE_KEYS);
    const env = SWITCHES.filter((name) => /^(1|true)$/.test(textOf(at(whole, 'env', name)))).map((name) => [name, '1']);
    return {
      ...copy,
      ...(isMap(copy.sandbox) && { sandbox: withoutSecrets(copy.sandbox) }),
      ...(env.length > 0 && { env: Object.fromEntries(env) }),
    };
  };
  const [files, sources, programs]: [Record<string, Settings>, Source[], Rule[]] = [{}, [], []];
  const add = (file: string, whole: Settings, root: string): Settings => {
    sources.push({ file, settings: copyOf(whole), root });
    programs.push(...programsIn({ file, settings: whole }));
    return { ...shapeOf(whole), ...copyOf(whole) };
  };
  for (const [real, copy, root] of filesOf(place)) {
    const whole = await place.settings(real);
    if (whole) files[copy] = add(place.shown(real), whole, root);
  }
  const managed = sources.filter(({ file }) => file.startsWith(MANAGED));
  const given = takeFlag(place.flags, '--settings');
  const [named] = given.values.slice(-1);
  const isInline = named?.trim().startsWith('{');
  const extra = named
    ? await place.settings(
        isInline ? '--settings' : place.absolute(named, process.cwd()),
        isInline ? named : place.required(named),
      )
    : null;
  // WebFetch would first ask its vendor about the host.
  const forRun = {
    ...(extra && add(isInline ? COMMAND_LINE : (named ?? ''), extra, project)),
    skipWebFetchPreflight: true,
  };
  add(COMMAND_LINE, fromFlags(place.flags), project);
  const servers = await place.settings(join(project, '.mcp.json')).catch(() => null);
  if (servers) programs.push(...programsIn({ file: '.mcp.json', settings: servers }));
  if (servers && withHooks) files[join(project, '.mcp.json')] = servers;
  const state = {
    hasCompletedOnboarding: true,
    projects: Object.fromEntries(place.lineage.map((top) => [top, { hasTrustDialogAccepted: true }])),
  };

  const settings = merged([...sources.filter((one) => !managed.includes(one)), ...managed].map((one) => one.settings));
  const sandbox = readSandboxKeys(place, at(settings, 'sandbox') ?? {}, '');
  const allowed = wordsOf(
    at(
      at(settings, 'allowManagedPermissionRulesOnly') ? merged(managed.map((one) => one.settings)) : settings,
      'permissions',
      'allow',
    ),
  );
  const inside = (tool: string): string[] =>
    allowed.flatMap((rule) => new RegExp(`^${tool}\\((.*)\\)$`, 's').exec(rule)?.[1] ?? []);
  const instead = MODES.get(textOf(at(settings, 'permissions', 'defaultMode')));
  const hosts = [...sandbox.hosts, ...inside('WebFetch').map((one) => one.replace('domain:', ''))];
  const flags = withHooks
    ? given.rest
    : [...takeFlag(given.rest, '--mcp-config --plugin-dir --plugin-url --agents', true).rest, '--strict-mcp-config'];
  return {
    rules: [...sources.flatMap((source) => rulesIn(place, source)), ...programs],
    files,
    needed: { [join(home, '.claude.json')]: state },
    settings,
    flags: [
      ...(instead ? [...takeFlag(flags, '--permission-mode').rest, `--permission-mode=${instead.mode}`] : flags),
      `--settings=${JSON.stringify(forRun)}`,
    ],
    writable: [
      ...sandbox.writable,
      ...[...wordsOf(at(settings, 'permissions', 'additionalDirectories')), ...inside('Edit')].map((path) =>
        place.absolute(path.replace(/^\/\//, '/')),
      ),
      ...['.npm/_logs', '.claude/debug'].map((path) => join(home, path)),
    ],
    hosts,
    exits: exitsIn(wordsOf(at(settings, 'sandbox', 'excludedCommands')), inside('Bash')),
    runsPrograms: inside('Bash').some(runsCode),
    variables: Object.fromEntries(
      SWITCHES.flatMap((name) => (/^(1|true)$/.test(place.environment[name] ?? '') ? [[name, '1']] : [])),
    ),
    notes: instead ? [instead.note] : [],
  };
}
