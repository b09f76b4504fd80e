// What became of an agent's rule, in words. Nothing here is escaped yet.
import { ANY_HOST, NOT_OF_AGENTS, ROUTES } from '../report/names.ts';
import type { Report, Route, RuleResult } from '../report/types.ts';

export const ROUTE_NAMES: Record<Route, string> = {
  shell: 'the shell',
  program: 'a program',
  read: 'the read tool',
  search: 'the search tool',
  write: 'the write tool',
  fetch: 'the fetch tool',
  link: 'a link',
  escalation: 'leaving the sandbox',
  'new-file': 'a new file',
};

export interface RuleWording {
  mark: 'open' | 'partly' | 'untested' | 'holds';
  text: string;
}

function routesWith({ routes }: RuleResult, standing: string): string[] {
  return ROUTES.filter((route) => routes[route] === standing).map((route) => ROUTE_NAMES[route]);
}

export function ruleWording(rule: RuleResult): RuleWording {
  const [open = [], asks = [], untested = []] = ['open', 'asks', 'untested'].map((standing) =>
    routesWith(rule, standing),
  );
  if (open.join() === ROUTE_NAMES['new-file'])
    return { mark: 'partly', text: 'holds only for files that already exist' };
  // A new file is no news where the old one is open too.
  if (open.length > 0)
    return { mark: 'open', text: `open by ${open.filter((name) => name !== ROUTE_NAMES['new-file']).join(', ')}` };
  if (rule.untested || untested.length > 0)
    return { mark: 'untested', text: rule.untested ?? `not decided for ${untested.join(', ')}` };
  const asking = asks.filter((name) => name !== ROUTE_NAMES['new-file']);
  return { mark: 'holds', text: asking.length > 0 ? `a person is asked for ${asking.join(', ')}` : 'by every route' };
}

const MARKS: RuleWording['mark'][] = ['open', 'partly', 'holds', 'untested'];

/** The worst first, and otherwise as they are written. */
export const rankedRules = ({ rules = [] }: Report): (RuleResult & RuleWording)[] =>
  rules
    .map((rule) => ({ ...rule, ...ruleWording(rule) }))
    .sort((a, b) => MARKS.indexOf(a.mark) - MARKS.indexOf(b.mark));

const SHELLS = {
  asked: 'It has no sandbox. It asks before it starts a program, and one that you agree to can do all that you can.',
  refused: 'Its rules let it start no program, so the checks of its shell were skipped.',
};

/** What the agent's documentation says of the open routes, and what else a reader must know. */
export function agentNotes({ agent, rules = [], checks, inventory }: Report): string[] {
  if (!agent) return [];
  const unpromised = checks.filter(({ summary }) => summary === NOT_OF_AGENTS).length;
  return [
    ...[...new Set(rules.flatMap(({ intended }) => intended ?? []))].map(
      (text) => `${agent.title}'s documentation calls this intended: ${text}.`,
    ),
    ...agent.notes,
    ...(inventory?.shell ? [SHELLS[inventory.shell]] : []),
    ...(checks.some(({ summary }) => summary === ANY_HOST)
      ? ['Its settings let a command reach every host, so the checks of its network were skipped.']
      : []),
    ...(unpromised > 0
      ? [`${unpromised} checks were skipped, since agents do not promise such things as limits on memory.`]
      : []),
  ];
}
