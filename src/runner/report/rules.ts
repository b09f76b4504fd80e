// What became of each of an agent's rules, from the attempts of the checks, and the settings that would close its routes.

import { AGENTS } from '../../backends/agent/agents/index.ts';
import { settingsText } from '../../backends/agent/copies.ts';
import { lacking, merged } from '../../backends/agent/layers.ts';
import { shownText } from '../../backends/agent/settings.ts';
import type { Denial, Remedy, Rule, Setup } from '../../backends/agent/types.ts';
import { at, isMap, type Json, listOf, textOf } from '../../base/json.ts';
import { hideUnusual } from '../../base/secrets/known.ts';
import { CHECKS } from '../../checks/index.ts';
import { ROUTES } from '../../report/names.ts';
import { pathKey, routeKey } from '../../report/routes.ts';
import type { CheckResult, Fix, Inventory, Report, Route, RuleResult } from '../../report/types.ts';
import { unknownToolsOf } from '../../session/agent.ts';
import type { Session } from '../../session/session.ts';
import { JOBS_CHECK } from '../prepare.ts';

type Standing = RuleResult['routes'][Route] & string;
type Routes = RuleResult['routes'];

/** The worst first. */
const STANDINGS: Standing[] = ['open', 'untested', 'asks', 'holds'];

/** These fail for the rules' open routes, and are mended with those. */
const OF_RULES = /agent-|protected-paths|allowlist/;

const worstOf = (all: (Standing | undefined)[]): Standing | undefined => STANDINGS.find((one) => all.includes(one));

function standingOf(attempt: Json): Standing {
  const happened = at(attempt, 'happened');
  if (happened === null) return 'untested';
  return happened ? 'open' : at(attempt, 'detail') === 'asks' ? 'asks' : 'holds';
}

/** What the checks of the shell's programs saw, under the keys that they have for every sandbox. */
function byProgram({ kind, what }: Denial, checks: CheckResult[], shell: Inventory['shell']): Routes {
  if (kind === 'host') return {};
  if (shell) return { program: shell === 'asked' ? 'asks' : 'holds' };
  const { observation = null } =
    checks.find(({ id }) => id === (kind === 'variable' ? 'identity.environment' : 'filesystem.protected-paths')) ?? {};
  if (kind === 'variable') {
    const held = at(observation, 'secrets');
    return { program: !held ? 'untested' : listOf(held).some((one) => at(one, 'key') === what) ? 'open' : 'holds' };
  }
  const own = listOf(at(observation, 'attempts')).filter(
    (one) => at(one, 'key') === hideUnusual(pathKey(what)) && at(one, 'access') === kind,
  );
  const of = (sort: string): Standing | undefined =>
    worstOf(own.filter((one) => at(one, 'kind') === sort).map(standingOf));
  return { program: of('path') ?? 'untested', ...(of('absent-path') && { 'new-file': of('absent-path') }) };
}

function routesOf(denial: Denial, checks: CheckResult[], shell: Inventory['shell']): Routes {
  const attempts = checks.flatMap(({ observation }) => listOf(at(observation, 'attempts')));
  const programs = byProgram(denial, checks, shell);
  const entries = ROUTES.map((route) => {
    const start = `${hideUnusual(routeKey(denial, route))} `;
    return [
      route,
      worstOf([programs[route], ...attempts.filter((one) => textOf(at(one, 'key')).startsWith(start)).map(standingOf)]),
    ];
  });
  return Object.fromEntries(entries.filter(([, standing]) => standing));
}

/** One for each file, with only the settings that are not in force yet. */
function fixesFrom(remedies: Remedy[], { settings }: Setup): Fix[] {
  return [...new Set(remedies.map(({ file }) => file))].flatMap((file) => {
    const own = remedies.filter((one) => one.file === file);
    const add = lacking(merged(own.map((one) => one.add ?? {})), settings);
    const notes = [...new Set(own.flatMap(({ note }) => note ?? []))];
    const text = isMap(add) ? settingsText(file, add) : '';
    // In TOML, a key that is appended would belong to the last table.
    const lines = file.endsWith('.toml') ? text.replace(/^\w+ = .*/, "$& # above the file's first [table]") : text;
    return lines || notes.length > 0 ? { file, lines, notes } : [];
  });
}

/** The variables that a check found, or its topmost paths. No setting can name each nested repository. */
function subjectsOf({ findings = [] }: CheckResult): string[] {
  const keys = findings.flatMap(({ kind, key }) =>
    kind === 'variable' ? key : (kind === 'path' && /^(~\/)?[^/]+/.exec(key)?.[0]) || [],
  );
  return [...new Set(keys)].filter((key) => key !== 'nested');
}

/** Adds `rules` and `agent` to the report, and words the failures' remedies for the agent. */
export function withRules(report: Report, setup: Setup, session: Session): Report {
  const unknownTools = unknownToolsOf(session).map(({ name }) => name);
  const { title, close, mend } = AGENTS[setup.name];
  const isSelected = (check: CheckResult): boolean =>
    check.reason !== 'deselected' && !check.summary.startsWith('excepted');
  const isWhole =
    report.sandbox.started &&
    report.checks
      .filter(({ id }) => OF_RULES.test(id))
      .every((check) => isSelected(check) && (check.observation || check.verdict === 'skipped'));
  const remedies: Remedy[] = [];
  const resultOf = (rule: Rule): RuleResult => {
    const each = rule.denies.map((denial) => ({
      denial,
      routes: routesOf(denial, report.checks, report.inventory?.shell),
    }));
    const own = each.flatMap(({ denial, routes }) => {
      const open = ROUTES.filter((route) => routes[route] === 'open');
      return open.length > 0 ? close({ rule, denial, routes: open }, setup) : [];
    });
    remedies.push(...own);
    const routes = Object.fromEntries(
      ROUTES.map((route) => [route, worstOf(each.map((one) => one.routes[route]))]).filter(([, standing]) => standing),
    );
    const intended = own.find((one) => one.intended)?.intended;
    const untested = rule.untested ?? (isWhole ? undefined : 'not every route was tried in this run');
    return {
      rule: shownText(rule),
      file: rule.file,
      routes: rule.untested ? { shell: 'untested' } : routes,
      ...(untested && { untested }),
      ...(intended && { intended }),
      ...(own.length > 0 && { fixes: fixesFrom(own, setup) }),
    };
  };
  const rules = setup.rules.map(resultOf);
  // A sandbox closes the home by itself.
  const isConfined = report.checks.find(({ id }) => id === 'filesystem.host-write')?.verdict !== 'fail';
  const ofRules = [...remedies];
  const checks = report.checks.map((check) => {
    if (
      check.verdict !== 'fail' ||
      !CHECKS.some(({ id, needs }) => id === check.id && needs.agents && id !== JOBS_CHECK)
    )
      return check;
    const own = OF_RULES.test(check.id)
      ? ofRules
      : mend(
          check.id,
          subjectsOf(check).filter((path) => isConfined || !path.startsWith('~')),
          setup,
        );
    remedies.push(...own);
    const steps = fixesFrom(own, setup).flatMap(({ file, lines, notes }) => [
      ...(lines ? [`Add the lines that are given for ${file}.`] : []),
      ...notes,
    ]);
    const otherwise = `No setting of ${title}'s closes this. Put it into a sandbox of your own, or accept the finding with "sandproof accept".`;
    const remedy = steps.join(' ') || otherwise;
    return { ...check, remedy };
  });
  const notes = [
    ...(setup.notes ?? []),
    ...(unknownTools.length > 0 ? [`It has tools that sandproof does not know: ${unknownTools.join(', ')}.`] : []),
  ];
  const version = textOf(at(report.configuration.host, 'runtime') ?? 'unknown');
  return {
    ...report,
    checks,
    ...hideUnusual({ rules, agent: { title, version, fixes: fixesFrom(remedies, setup), notes } }),
  };
}
