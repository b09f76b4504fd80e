import { isMap, type Json } from '../base/json.ts';
import { idOf } from './findings.ts';
import { BASELINE_KIND, BASELINE_VERSION } from './names.ts';
import type { Baseline, CheckResult, Report } from './types.ts';

export type BaselineCheck = Baseline['checks'][string];
export type StoredViews = Baseline['configuration'];

export const UNFINISHED = { interrupted: 'the run was interrupted', 'not-started': 'the sandbox did not start' };

function checkOf({ verdict, reason, version, findings = [] }: CheckResult): BaselineCheck {
  return {
    verdict,
    ...(reason && reason !== 'deselected' && { reason }),
    ...(version > 1 && { version }),
    ...(findings.length > 0 && { findings: [...new Set(findings.map(idOf))].sort() }),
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
  const { fingerprint, declared, accepted, observed, supervisor, image, host, harness } = configuration;
  const { evidence, unrecorded } = configuration;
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
      ...(unrecorded && { unrecorded }),
    }),
  };
}

export const renderBaseline = (report: Report): string => `${JSON.stringify(baselineOf(report), null, 2)}\n`;
