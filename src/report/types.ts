// The stored formats as types. Their schemas say what each field means.
import type { Accepted } from '../base/schema-node.ts';
import type { SEVERITIES } from './names.ts';
import type { baselineSchema } from './schema/baseline.ts';
import type { inventorySchema } from './schema/inventory.ts';
import type { judgementSchema, reportSchema } from './schema/report.ts';
import type { statementSchema } from './schema/statement.ts';
import type { waiversSchema } from './schema/waivers.ts';

export type Report = Accepted<typeof reportSchema>;
export type SandboxSummary = Report['sandbox'];
export type Configuration = Report['configuration'];
export type FingerprintPart = keyof Configuration['parts'];
export type Inventory = Accepted<typeof inventorySchema>;

export type CheckResult = Report['checks'][number];
export type Verdict = CheckResult['verdict'];
export type Severity = (typeof SEVERITIES)[number];
export type SkipReason = NonNullable<CheckResult['reason']>;
export type Basis = NonNullable<CheckResult['basis']>;
export type Subject = CheckResult['subject'];
export type Finding = NonNullable<CheckResult['findings']>[number];
export type Measurement = NonNullable<CheckResult['measurements']>[number];
export type WitnessEvent = CheckResult['events'][number];

/** What a judge makes of an observation. */
export type Judgement = Accepted<typeof judgementSchema> & Pick<Gap, 'transient'>;

/** Something that could not be tried, and the way to get an answer. */
export interface Gap {
  what: string;
  next: string;
  /** Other work on the machine may have caused it, so the check is tried once more alone. */
  transient?: true;
  /** The packets of `--intercept` may have left the machine, so no other way of judging may stand in. */
  unguarded?: true;
  /** Only the sandbox's own host could close it. It bears on the `whole` promise, or on a `part` that another check has too. */
  ofHost?: 'whole' | 'part';
}

export type RuleResult = NonNullable<Report['rules']>[number];
export type Route = keyof RuleResult['routes'];
export type Fix = NonNullable<RuleResult['fixes']>[number];

export type Drift = NonNullable<Report['drift']>;
export type Cause = Drift['causes'][number];
export type VerdictChange = Drift['verdicts'][number];
export type SettingChange = Drift['settings'][number];
export type Direction = SettingChange['direction'];

export type Baseline = Accepted<typeof baselineSchema>;
export type Waiver = Accepted<typeof waiversSchema>['waivers'][number];
export type Statement = Accepted<typeof statementSchema>;
export type Predicate = Statement['predicate'];
