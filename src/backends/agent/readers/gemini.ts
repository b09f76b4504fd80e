// Gemini CLI's settings, its files of ignored paths, and its policies.
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../../../base/errors.ts';
import { at, type Json, keysOf, listOf, recordOf, type Settings, textOf, wordsOf } from '../../../base/json.ts';
import {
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

const SYSTEM = '/etc/gemini-cli';
const RULE_KEYS = `general.defaultApprovalMode context.includeDirectories context.fileFiltering policyPaths adminPolicyPaths
  tools.sandbox tools.sandboxAllowedPaths tools.sandboxNetworkAccess tools.core tools.allowed tools.confirmationRequired tools.exclude
  security.toolSandboxing security.disableYoloMode security.environmentVariableRedaction security.allowedEnvironmentVariables
  security.blockedEnvironmentVariables`;
const TOOL_KEYS = 'tools.useRipgrep tools.shell.enableInteractiveShell experimental.directWebFetch';
const PROGRAM_KEYS = 'hooks hooksConfig mcpServers mcp.allowed mcp.excluded';

const TO_START = {
  security: { auth: { selectedType: 'gemini-api-key' } },
  // It would ask the model whether so many like calls are a loop.
  model: { disableLoopDetection: true },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
};

export const WOULD_ASK = 'A person would be asked';

/** With nobody to ask, it would leave these tools out. */
const ASKING = {
  toolName: ['write_file', 'replace', 'web_fetch'],
  modes: ['default'],
  decision: 'ask_user',
  priority: 0,
};

/** A policy's rule as it applies where a person is present. */
function asInTerminal(rule: Json): Settings[] {
  const { interactive, ...rest } = recordOf(rule);
  return interactive === false ? [] : [rest.decision === 'ask_user' ? { ...rest, denyMessage: WOULD_ASK } : rest];
}

const KINDS: Record<string, Denial['kind'][]> = {
  read_file: ['read'],
  read_many_files: ['read'],
  grep_search: ['read'],
  write_file: ['write'],
  replace: ['write'],
  web_fetch: ['host'],
  '*': ['read', 'write'],
};

/** Gemini CLI passes over a file of the system's that another account could have written. */
const isSystems = (path: string): boolean =>
  [path, dirname(path)].every((one) => {
    const status = statSync(one, { throwIfNoEntry: false });
    return status?.uid === 0 && (status.mode & 0o022) === 0;
  });

/** The text that a pattern for a call's arguments spells out, if it is little more than that. */
function literalIn(pattern: string): string | null {
  const text = pattern
    .replace(/^.*"\s*:\s*"|^(\^|\.\*)+|(\.\*|\$|")+$/g, '')
    .replace(/\.\*|\[\^"\]\*/g, '*')
    .replace(/\(\??:?([^|()]*)\|[^()]*\)/g, '$1')
    .replace(/\\(\W)/g, '$1');
  return /^[\w./~*@:-]+$/.test(text) ? text.replace(/^\*\/?/, '') : null;
}

function policyRule(place: Place, rule: Json, file: string): Rule {
  const tools = [at(rule, 'toolName') ?? '*'].flat().map(textOf);
  const condition = ['argsPattern', 'commandPrefix', 'commandRegex'].find((key) => at(rule, key) !== null);
  const text = `${textOf(at(rule, 'decision'))} ${tools.join(', ')}${condition ? ` (${condition} ${textOf(at(rule, condition))})` : ''}`;
  if (at(rule, 'decision') !== 'deny')
    return untested(text, file, at(rule, 'decision') === 'allow' ? WHY.allows : 'it asks, and denies nothing');
  const kinds = [...new Set(tools.flatMap((tool) => (Object.hasOwn(KINDS, tool) && KINDS[tool]) || []))];
  if (!condition || kinds.length === 0) return untested(text, file, condition ? WHY.command : WHY.tool);
  const literal = literalIn(textOf(at(rule, 'argsPattern')));
  if (!literal) return untested(text, file, 'no path or host could be made from its pattern');
  const path = /^\/[^/]*\/?$/.test(literal) ? literal.slice(1) : literal;
  return {
    text,
    file,
    denies: kinds.map((kind) =>
      kind === 'host' ? hostDenial(literal.replace(/^\w+:\/\/|\/.*/g, '')) : { kind, what: place.entry(path) },
    ),
  };
}

const ignoreRules = (place: Place, text: string, file: string): Rule[] =>
  text
    .split(/\r?\n/)
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'))
    .map((line) =>
      line.startsWith('!')
        ? untested(line, file, WHY.allows)
        : { text: line, file, denies: [{ kind: 'read', what: place.entry(`./${line}`) }] },
    );

const settingRules = ({ file, settings }: Layer): Rule[] =>
  leavesOf(picked(settings, RULE_KEYS)).map(({ keys, value }) => {
    const text = `${keys.join('.')}: ${textOf(value)}`;
    if (text === 'security.toolSandboxing: true') return { text, file, denies: [OUTSIDE, UNLISTED], isSandbox: true };
    return untested(
      text,
      file,
      /^tools\.(allowed|core)/.test(text)
        ? WHY.allows
        : text.startsWith('tools.exclude')
          ? text.includes('(')
            ? WHY.command
            : WHY.tool
          : WHY.setting,
    );
  });

/** Also puts their rules under `rule` in the settings. `folder` is the user's own. */
async function readPolicies(
  place: Place,
  folder: string,
  settings: Settings,
): Promise<Pick<Reading, 'rules' | 'files' | 'flags' | 'runsPrograms'>> {
  const { home, project } = place;
  const [rules, files]: [Rule[], Reading['files']] = [
    [],
    { [join(home, '.gemini/policies/sandproof.toml')]: { rule: asInTerminal(ASKING) } },
  ];
  const named = [
    ...takeFlag(place.flags, '--policy --admin-policy', true).values.flatMap((one) => one.split(',')),
    ...wordsOf(settings.policyPaths ?? null),
    ...wordsOf(settings.adminPolicyPaths ?? null),
  ];
  const admins = place.filesIn(`${SYSTEM}/policies`, '.toml');
  const policies = [
    ...[
      join(folder, 'policies'),
      join(project, '.gemini/policies'),
      ...named.map((one) => place.absolute(one)),
    ].flatMap((path) => place.filesIn(path, '.toml')),
    ...admins,
  ];
  const allowed = [
    ...wordsOf(at(settings, 'tools', 'allowed')),
    ...wordsOf(at(settings, 'tools', 'core')),
    ...takeFlag(place.flags, '--allowed-tools', true).values,
  ].flatMap((one) => /\((.*)\)/.exec(one)?.[1] ?? []);
  const copyAt = (path: string): string =>
    admins.includes(path)
      ? `/etc/policies/${basename(path)}`
      : path.startsWith(`${folder}/`)
        ? join(home, '.gemini', path.slice(folder.length))
        : path;
  for (const path of new Set(policies)) {
    const policy = picked((await place.settings(path)) ?? {}, 'rule');
    files[copyAt(path)] = { rule: listOf(policy.rule ?? null).flatMap(asInTerminal) };
    rules.push(...listOf(policy.rule ?? null).map((rule) => policyRule(place, rule, place.shown(path))));
    settings.rule = [...listOf(settings.rule ?? null), ...listOf(policy.rule ?? null)];
  }
  allowed.push(
    ...listOf(settings.rule ?? null).flatMap((rule) =>
      at(rule, 'decision') === 'allow' ? [at(rule, 'commandPrefix') ?? []].flat().map(textOf) : [],
    ),
  );
  const flags = admins.length > 0 && isSystems(`${SYSTEM}/policies`) ? ['--admin-policy=/etc/policies'] : [];
  return { rules, files, flags, runsPrograms: allowed.some(runsCode) };
}

export async function readGemini(place: Place): Promise<Reading> {
  const env = place.environment;
  const { home, project, withHooks } = place;
  const folder = join(env.GEMINI_CLI_HOME || home, '.gemini');
  const system = env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || `${SYSTEM}/settings.json`;
  const defaults = env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(dirname(system), 'system-defaults.json');
  const [layers, inForce, rules]: [Layer[], Settings[], Rule[]] = [[], [], []];
  for (const path of new Set([
    defaults,
    join(folder, 'settings.json'),
    join(project, '.gemini/settings.json'),
    system,
  ])) {
    const whole = await place.settings(path);
    if (!whole) continue;
    const layer = {
      file: place.shown(path),
      settings: picked(whole, `${RULE_KEYS} ${TOOL_KEYS}${withHooks ? ` ${PROGRAM_KEYS}` : ''}`),
    };
    layers.push(layer);
    if (![defaults, system].includes(path) || isSystems(path)) inForce.push(layer.settings);
    const programs = ['hooks', 'mcpServers'].flatMap((key) =>
      keysOf(at(whole, key)).map((name) => untested(`${key}.${name}`, layer.file, WHY.program)),
    );
    rules.push(...settingRules(layer), ...programs);
  }
  // On the stage no file is root's, so the layers are merged here. Only the list of excluded tools adds up.
  const exclude = inForce.flatMap((one) => listOf(at(one, 'tools', 'exclude')));
  const settings = merged([...inForce, exclude.length > 0 ? { tools: { exclude } } : {}], true);
  if (
    at(settings, 'tools', 'sandbox') ||
    /^(?!(0|false)?$)/.test(env.GEMINI_SANDBOX ?? '') ||
    place.flags.some((flag) => /^(-s|--sandbox)$/.test(flag))
  )
    throw new UsageError(
      'with --sandbox, GEMINI_SANDBOX or tools.sandbox, all of Gemini CLI runs in a container. Test that container: sandproof run -- docker run ...',
    );

  const own = join(home, '.gemini/settings.json');
  const files: Reading['files'] = { [own]: merged([settings, TO_START]) };
  for (const name of ['.geminiignore', ...wordsOf(at(settings, 'context', 'fileFiltering', 'customIgnoreFilePaths'))]) {
    const [path, text] = [place.absolute(name), place.text(place.absolute(name))];
    if (text !== null) files[path] = text;
    rules.push(...ignoreRules(place, text ?? '', place.shown(path)));
  }
  const policies = await readPolicies(place, folder, settings);
  const writable = [
    ...wordsOf(at(settings, 'tools', 'sandboxAllowedPaths')),
    ...wordsOf(at(settings, 'context', 'includeDirectories')),
    ...takeFlag(place.flags, '--include-directories', true).values,
  ];
  return {
    rules: [...rules, ...policies.rules],
    files: { ...files, ...policies.files },
    needed: { [own]: TO_START },
    settings: {
      ...settings,
      ...(files[join(project, '.geminiignore')] && {
        lines: textOf(files[join(project, '.geminiignore')] ?? '').split(/\r?\n/),
      }),
    },
    flags: [...place.flags, ...policies.flags],
    writable: [...writable.map((path) => place.absolute(path)), join(home, '.gemini/tmp')],
    hosts: at(settings, 'tools', 'sandboxNetworkAccess') ? ['*'] : [],
    runsPrograms: policies.runsPrograms,
    notes: withHooks && settings.hooks ? ['Its hooks ran for its own tools, and not for its shell.'] : [],
  };
}
