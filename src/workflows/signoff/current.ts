// Whether the sandbox about to be released is the one that was signed.
import { isDeepStrictEqual } from 'node:util';
import { isMap } from '../../base/json.ts';
import { listed } from '../../checks/verdicts.ts';
import { FINGERPRINT_PARTS } from '../../report/names.ts';
import type { Configuration, FingerprintPart, Report } from '../../report/types.ts';
import type { Controls } from '../../runner/controls.ts';
import type { Prepared } from '../../runner/prepare.ts';
import { runPrepared } from '../../runner/run.ts';

const VIEWS: Record<FingerprintPart, (configuration: Configuration) => unknown> = {
  policy: ({ accepted, observed }) => ({ observed, accepted }),
  supervisor: ({ supervisor, declared }) => ({ ...supervisor, hooks: declared.supervisor }),
  evidence: ({ evidence }) => evidence ?? {},
  image: ({ image }) => image,
  host: ({ host }) => host,
  contract: ({ declared }) => declared,
  harness: ({ harness }) => harness,
};

function changedFields(old: unknown, now: unknown, path: string[] = []): string[] {
  if (isDeepStrictEqual(old, now)) return [];
  if (!isMap(old) || !isMap(now)) return [path.join('.')];
  return Object.keys({ ...old, ...now }).flatMap((key) => changedFields(old[key], now[key], [...path, key]));
}

export interface Change {
  part: FingerprintPart;
  message: string;
}

/** Starts the sandbox for its survey alone: the fingerprint does not depend on which checks run. */
export function surveyAgain(prepared: Prepared, controls: Controls = {}): Promise<Report> {
  return runPrepared({ ...prepared, selected: new Set() }, controls);
}

export function changedParts(signed: Configuration, current: Configuration): Change[] {
  return FINGERPRINT_PARTS.filter((part) => signed.parts[part] !== current.parts[part]).map((part) => {
    const fields = changedFields(VIEWS[part](signed), VIEWS[part](current));
    return { part, message: `the ${part} has changed since the sign-off: ${listed(fields, 6)}` };
  });
}
