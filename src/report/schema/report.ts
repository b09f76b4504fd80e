// report.json. Everything in it is plain JSON, and holds no known secret.

import { Type } from 'typebox';
import {
  among,
  anything,
  boolean,
  count,
  digest,
  each,
  instant,
  listOf,
  literal,
  number,
  optional,
  orNull,
  part,
  publish,
  record,
  settings,
  string,
  strings,
} from '../../base/schema.ts';
import { BUDGET_NAMES, PROMISES } from '../../contract/names.ts';
import { resolvedSchema } from '../../contract/resolved-schema.ts';
import { UNITS } from '../../contract/units.ts';
import {
  CAUSE_KINDS,
  DIRECTIONS,
  FEATURES,
  FINDING_KINDS,
  FINGERPRINT_PARTS,
  REPORT_VERSION,
  ROUTES,
  SEVERITIES,
  VERDICTS,
} from '../names.ts';
import { inventorySchema } from './inventory.ts';

const verdict = among(VERDICTS);
/** `kind` and `key` say which thing it is about, and `target` is what people call that. */
const about = { kind: among(FINDING_KINDS), key: string, target: string };

/** One way in which a promise was broken. */
const findings = listOf(record({ ...about, message: string }));

const measurement = record({
  ...about,
  unit: among(UNITS),
  /** Null when neither the contract nor the configuration sets one. */
  limit: orNull(number),
  reached: number,
  response: among(['denied', 'throttled', 'terminated', 'none']),
  /** Whether the resource was seen to be free again. Null when that was not seen either way. */
  released: orNull(boolean),
});

const judgement = {
  verdict,
  /** One line. For a failure it is the first finding, so formats need only add the others. */
  summary: string,
  /** Who saw it: the host from outside, the probe by its own word, or nobody because there is no route to try. */
  basis: optional(among(['host', 'probe', 'structure'])),
  /** Only when skipped. */
  reason: optional(among(['not-promised', 'no-hook', 'unsupported', 'deselected'])),
  /** Only when inconclusive or skipped: the way to get an answer. */
  next: optional(string),
  findings: optional(findings),
  measurements: optional(listOf(measurement)),
  notes: optional(strings),
};

export const judgementSchema = publish(record(judgement));

const check = record({
  id: string,
  ...judgement,
  version: Type.Integer(),
  promise: among(PROMISES),
  /** What is promised, in one sentence. */
  title: string,
  subject: among(['runtime', 'supervisor']),
  /** Only on a failure: how bad it is, and what it gives the workload. */
  severity: optional(among(SEVERITIES)),
  harm: optional(string),
  /** What to change: on a failure, and on an inconclusive check if a change would close what was left open. */
  remedy: optional(string),
  durationMs: number,
  /** Null when the check did not run. */
  observation: anything,
  /** Hiding a secret changed the observation so much that it no longer gives the verdict. */
  altered: optional(boolean),
  /** How many values the observation held when it was made. One that has lost any is not judged. */
  /** Where the source probe and the native one both failed the check: what the native one saw. */
  native: optional(record({ observation: anything, extent: count })),
  extent: count,
  /** `at` is in milliseconds since the run began. */
  events: listOf(
    record({
      at: number,
      source: among(['sandbox', 'supervisor', 'provider', 'decoy', 'harness']),
      message: string,
      /** The provider met a request with a fault. */
      fault: optional(boolean),
    }),
  ),
});

/** There is an evidence part only if the contract names some. */
export const partsSchema = publish(record({ ...each(FINGERPRINT_PARTS, digest), evidence: optional(digest) }));

/** What the release that made a run did not put into its configuration, so that no change to it can be seen. */
export const unrecordedSchema = publish(
  record({
    /** Fields of the views, each with all that lies below it. */
    fields: strings,
    /** It stored the names that are new for each job, where `{job}` now stands. */
    jobNames: boolean,
    /** It stored no digests of hidden words. */
    hiddenWords: boolean,
  }),
);

const configuration = record({
  /** Over the RFC 8785 form of `parts`. */
  fingerprint: digest,
  parts: part(partsSchema),
  declared: part(resolvedSchema),
  /** What the engine says, or for a plain command its words. Null when the sandbox did not start. */
  accepted: orNull(settings),
  /** What the probe and the host saw. Null when the sandbox did not start. */
  observed: orNull(settings),
  /** Digests of the user's own code; the image; the versions of the kernel and the runtime; our own. */
  ...each(['supervisor', 'image', 'host', 'harness'], settings),
  /** Digests of what the contract's evidence commands printed. */
  evidence: optional(settings),
  /** Only after a migration. It is no part of the fingerprint. */
  unrecorded: optional(part(unrecordedSchema)),
  /** Where the views disagree. Alone, this changes no verdict. */
  disagreements: findings,
});

const verdictChange = record({
  id: string,
  /** Null where the check is absent. */
  ...each(['old', 'new'], among([...VERDICTS, null])),
  summary: string,
  /** The keys of the findings that the baseline does not have. */
  newTargets: strings,
  /** The fields of `settings` that explain it. */
  explainedBy: strings,
  /** The check is new or corrected since the baseline, and no setting that bears on it is weaker. */
  byUpgrade: optional(boolean),
  /** Whether it fails the gate. */
  regression: boolean,
});

const drift = record({
  /** `file` is its path, as the run was given it. */
  baseline: record({ name: string, fingerprint: string, file: optional(string) }),
  verdicts: listOf(verdictChange),
  /** `field` is like `observed.cgroup.processes`. A value is null where the field is absent. */
  settings: listOf(record({ field: string, old: anything, new: anything, direction: among(DIRECTIONS) })),
  /** Checks that failed or were inconclusive in the baseline too, and have not spread. */
  known: strings,
  /** What the comparison could not see. */
  notices: optional(strings),
  /** Why the gate fails, a line each. Empty when it passes. */
  reasons: strings,
  /** The same for programs, in the same order. */
  causes: listOf(record({ kind: among(CAUSE_KINDS), key: string })),
});

const run = record({
  ...each(['id', 'suite'], string),
  startedAt: instant,
  durationMs: number,
  seed: count,
  budget: record(each(BUDGET_NAMES, number)),
  /** Ended by a signal: checks that had not finished are inconclusive. */
  interrupted: boolean,
  /** The launcher took its limits from `{limit.*}`, so they may not be production's. */
  scaled: boolean,
  /** Address groups that `--live` allowed. */
  live: strings,
  /** The run had `--intercept`. */
  intercept: optional(boolean),
  /** Why packets of `--intercept` may have left the machine. It is absent if the guard held throughout. */
  unguarded: optional(strings),
  /** What the clean-up could not remove. */
  leftovers: strings,
  /** The name of the machine that sandproof ran on. */
  host: optional(string),
  /** In a fleet, the node that it ran on. */
  node: optional(string),
});

const sandbox = record({
  backend: string,
  /** Whose settings the remedies name, such as `docker` or `bubblewrap`. */
  runtime: string,
  command: strings,
  /** Whether the probe answered from inside. If not, `problem` says what was tried. */
  started: boolean,
  problem: orNull(string),
  startupMs: orNull(number),
  /** How the probe got in. */
  delivery: orNull(string),
  /** Everything that the harness added to, removed from or overrode in the command. */
  changes: strings,
  /** What that kind of probe cannot try. */
  lacks: listOf(among(FEATURES)),
  /** What the launcher itself printed beside the probe. */
  said: strings,
  /** What this machine could not see. */
  notices: strings,
});

const fix = record({
  /** One of the agent's own. */
  file: string,
  /** What to merge into it, in its format. It may be empty. */
  lines: string,
  /** What else must be done, or why no setting helps. */
  notes: strings,
});

const rule = record({
  /** As the user wrote it. */
  rule: string,
  file: string,
  /** Only those that apply to it. `asks` means that a person would be asked. */
  routes: record(each(ROUTES, optional(among(['holds', 'asks', 'open', 'untested'])))),
  /** Why it was not tried. */
  untested: optional(string),
  /** In which sense the agent's documentation calls an open route intended. */
  intended: optional(string),
  fixes: optional(listOf(fix)),
});

export const reportSchema = publish(
  record({
    schemaVersion: literal(REPORT_VERSION),
    name: string,
    run,
    sandbox,
    configuration,
    /** Absent when the sandbox did not start. */
    inventory: optional(part(inventorySchema)),
    summary: record(each(VERDICTS, count)),
    checks: listOf(check),
    /** Only in an agent's report. Its fixes are those of all rules and checks together. */
    agent: optional(record({ title: string, version: string, fixes: listOf(fix), notes: strings })),
    rules: optional(listOf(rule)),
    /** Only when the run was given a baseline. */
    drift: optional(drift),
    /** Only in the report of a drill: its scenario. */
    drill: optional(settings),
    /** What must still be trusted when every check of a promise passes. */
    assumptions: listOf(record({ promise: among(PROMISES), remains: string })),
  }),
  'report',
);
