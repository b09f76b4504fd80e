import { isMap, type Json } from '../base/json.ts';
import { BASELINE_KIND, BASELINE_VERSION } from './names.ts';
import type { Baseline, CheckResult, Report } from './types.ts';

export type BaselineCheck = Baseline['checks'][string];
export type StoredViews = Baseline['configuration'];

export const UNFINISHED = { interrupted: 'the run was interrupted', 'not-started': 'the sandbox did not start' };

/** What a run names after itself, in case a target lies in or under it. */
const OF_ONE_RUN = /sandproof-[0-9a-f]{8}(?:-[0-9a-f]+)?(?:\/([a-z]+)-[0-9a-f]{12})?/g;

function checkOf({ verdict, reason, version, findings = [] }: CheckResult): BaselineCheck {
  const targets = findings.map(({ target }) =>
    target.replace(OF_ONE_RUN, (_, purpose?: string) => (purpose ? `{run}/${purpose}` : '{run}')),
  );
  return {
    verdict,
    ...(reason && reason !== 'deselected' && { reason }),
    ...(version > 1 && { version }),
    ...(targets.length > 0 && { targets: [...new Set(targets)].sort() }),
  };
}

function sorted(value: Json): Json {
  if (Array.isArray(value)) return value.map(sorted);
  if (!isMap(value)) return value;
  const entries = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, entry]) => [key, sorted(entry)]));
}

const inOrder = <T>(value: unknown): T => sorted(value as Json) as T;

export const isBaseline = (value: unknown): value is Baseline => isMap(value) && value.kind === BASELINE_KIND;

export function baselineOf(source: Report | Baseline): Baseline {
  if (isBaseline(source)) return source;
  const { name, run, sandbox, configuration, checks } = source;
  const { fingerprint, declared, accepted, observed, supervisor, evidence, image, host, harness } = configuration;
  const selected = checks.filter(({ reason }) => reason !== 'deselected');
  return {
    kind: BASELINE_KIND,
    schemaVersion: BASELINE_VERSION,
    name,
    fingerprint,
    run: run.interrupted ? 'interrupted' : sandbox.started ? 'complete' : 'not-started',
    checks: inOrder(Object.fromEntries(selected.map((check) => [check.id, checkOf(check)]))),
    configuration: inOrder({
      declared,
      accepted,
      observed,
      supervisor,
      ...(evidence && { evidence }),
      image,
      host,
      harness,
    }),
  };
}

export const renderBaseline = (report: Report): string => `${JSON.stringify(baselineOf(report), null, 2)}\n`;
