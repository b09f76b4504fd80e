// An agent's rules as the fingerprint holds them, and which way a change to them goes.
import { createHash } from 'node:crypto';
import type { Settings } from '../../base/json.ts';
import { workingFolder } from '../../base/secrets/allowlist.ts';
import { isSecretName } from '../../base/secrets/names.ts';
import { redactJob, redactMessage } from '../../base/secrets/redact.ts';
import { REDACTED } from '../../base/secrets/shapes.ts';
import { grants, guards } from '../../settings/directions.ts';
import type { SettingsReader } from '../backend.ts';
import { WHY } from './layers.ts';
import type { Place } from './place.ts';
import type { Rule } from './types.ts';

/** A setting's key, and then a tool's name or a word that stands alone. */
const NAMES = /^(?:([\w.-]+)(?:: | = ))?(?:[A-Za-z_]\w{0,60}(?=\()|"?[A-Za-z_:-]{1,60}"?$)?/;

/** The command in a rule's brackets, however the agent writes it. */
function commandIn(text: string): string | undefined {
  const inside = /\((?:command(?:Prefix|Regex) )?(.*)\)$/s.exec(text)?.[1];
  const listed = /^ *pattern *= *\[(.*)\]/s.exec(inside ?? '')?.[1];
  return listed?.replace(/[[\],]/g, ' ') ?? inside;
}

/** A rule about a command may hold a whole command line, with its secrets. One about a path or a host holds none. */
export function shownText({ text, denies }: Rule): string {
  if (denies.length > 0) return text;
  const [names = '', key = ''] = NAMES.exec(text) ?? [];
  const rest = text.slice(names.length);
  if (isSecretName(key)) return `${key}: ${REDACTED}`;
  const command = commandIn(rest);
  if (command === undefined) return names + redactMessage(rest);
  const shown = redactJob(['sh', '-c', command.replace(/:\*$/, ' *')], workingFolder())[2] ?? REDACTED;
  return shown.includes(REDACTED) ? `${/^[^(]*/.exec(text)?.[0]}(${shown})` : text;
}

export function acceptedView(name: string, rules: Rule[], { home, project }: Place): Settings {
  const recorded = (rule: Rule): string => {
    const text = shownText(rule).replaceAll(project, '{workspace}').replaceAll(home, '{home}');
    // Four digits tell two rules apart, and are too few to find a secret by.
    return text.includes(REDACTED)
      ? `${text} #${createHash('sha256').update(rule.text).digest('hex').slice(0, 4)}`
      : text;
  };
  const groupOf = ({ denies, text, untested }: Rule): string => {
    if (untested === WHY.allows || /allowedDomains|excludedCommands|"allow"/.test(text)) return 'allows';
    return denies.length > 0 || untested !== WHY.setting ? 'denies' : 'settings';
  };
  const listed = (group: string): string[] =>
    [...new Set(rules.filter((rule) => groupOf(rule) === group).map(recorded))].sort();
  return { agent: name, rules: { denies: listed('denies'), allows: listed('allows'), settings: listed('settings') } };
}

export const AGENT_SETTINGS: SettingsReader = {
  rules: { 'rules.denies': guards, 'rules.allows': grants },
  notation: () => null,
};
