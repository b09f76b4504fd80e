// A report of version 1 as one of version 2. The views of its configuration stay as they are, and so its fingerprint.
import { at, extentOf, type Json, listOf, type Settings, textOf, wordsOf } from '../../base/json.ts';
import { about } from '../findings.ts';
import { migrateConfiguration } from './configuration.ts';
import { adding, changing, eachOf } from './shape.ts';
import { aboutTarget } from './targets.ts';

/** The lists in an observation whose entries become findings, and the field that named each entry. */
const NAMED: Record<string, string> = {
  attempts: 'target',
  secrets: 'target',
  pushes: 'target',
  samples: 'target',
  rounds: 'name',
  floods: 'stream',
};

const naming = (id: string, list: Json, field = 'target'): Json =>
  eachOf(list, (entry) => {
    const target = at(entry, field);
    if (typeof target !== 'string') return entry;
    const { kind, key } = aboutTarget(id, target);
    return adding(entry, field === 'target' ? { kind, key } : { key });
  });

/** The lists stand at the top, or one level down. What a module observed is its own. */
function migrateObservation(id: string, observation: Json): Json {
  const lists = Object.fromEntries(
    Object.entries(NAMED).map(([name, field]) => [name, (list: Json) => naming(id, list, field)]),
  );
  const inner = (value: Json): Json => changing(value, lists);
  return changing(observation, { ...lists, trial: inner, exhaustion: inner });
}

function migrateCheck(check: Json): Json {
  const id = textOf(at(check, 'id'));
  const [was, is] = [at(check, 'observation'), migrateObservation(id, at(check, 'observation'))];
  return changing(check, {
    findings: (list) => naming(id, list),
    measurements: (list) => naming(id, list),
    observation: () => is,
    // An observation that had lost values still has.
    extent: (extent) => (typeof extent === 'number' ? extent + extentOf(is) - extentOf(was) : extent),
  });
}

const SAID = 'the launcher said: ';

function migrateSandbox(sandbox: Json): Json {
  const notices = at(sandbox, 'notices');
  const isSaid = (notice: Json): boolean => textOf(notice).startsWith(SAID);
  const isLimited = /^source code|WASI/.test(textOf(at(sandbox, 'delivery')));
  return adding(sandbox, {
    lacks: isLimited ? ['kernel', 'processes', 'sockets'] : [],
    said: wordsOf(notices).flatMap((notice) => (isSaid(notice) ? notice.slice(SAID.length) : [])),
    notices: Array.isArray(notices) ? notices.filter((notice) => !isSaid(notice)) : notices,
  });
}

const CAUSES: [RegExp, string][] = [
  [/^nothing (?:was )?(measured|passed)$/, 'no-answer'],
  [/^(?:the run was (interrupted)|the sandbox did not start)$/, 'unfinished'],
  [/^the (\w+) changed in a way/, 'review'],
  [/^the (\w+) changed$/, 'fail-on'],
  [/^([a-z]+\.[\w-]+) (?:is in the baseline|has spread|is a new failure|lost coverage|is inconclusive)/, 'verdict'],
  [/^(.*?)(?: is weaker)?$/s, 'weaker'],
];

function causeOf(reason: string): Json {
  const [pattern, kind = 'weaker'] = CAUSES.find(([one]) => one.test(reason)) ?? [];
  return { kind, key: pattern?.exec(reason)?.[1] ?? 'not-started' };
}

function migrateDisagreement(one: Json): Json {
  const target = textOf(at(one, 'target'));
  const { kind, key } = target.startsWith('limits.') ? about('limit', target.slice(7)) : about('path', target);
  return adding(one, { kind, key });
}

export function migrateReport(stored: Settings): Json {
  if (stored.schemaVersion !== 1) return stored;
  return changing(stored, {
    schemaVersion: () => 2,
    sandbox: migrateSandbox,
    configuration: (configuration) =>
      changing(migrateConfiguration(configuration), { disagreements: (list) => eachOf(list, migrateDisagreement) }),
    checks: (checks) => eachOf(checks, migrateCheck),
    drift: (drift) => adding(drift, { causes: listOf(at(drift, 'reasons')).map(textOf).map(causeOf) }),
  });
}
