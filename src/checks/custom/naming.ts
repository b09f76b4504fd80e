// A module names what it finds by a `target`. That is the finding's key, unless the module gives a `key` too.
import { type About, about } from '../../report/findings.ts';
import type { Basis, Finding, Judgement, Measurement } from '../../report/types.ts';
import { type Attempt, judgeTrial as judge, type Trial } from '../trial.ts';
import { fail as failWith } from '../verdicts.ts';

type Own<Named> = Omit<Named, 'kind' | 'key'> & { key?: string };

export type OwnAttempt = Own<Attempt>;
export type OwnTrial = Trial<OwnAttempt>;
export type OwnJudgement = Omit<Judgement, 'findings' | 'measurements'> & {
  findings?: Own<Finding>[];
  measurements?: Own<Measurement>[];
};

export const named = <One extends Own<About>>(one: One): One & About => ({
  ...one,
  ...about('own', one.key ?? one.target, one.target),
});

export const fail = (basis: Basis, findings: Own<Finding>[]): Judgement => failWith(basis, findings.map(named));

export const judgeTrial = (trial: OwnTrial, basis: Basis, kept: string): Judgement =>
  judge({ ...trial, attempts: trial.attempts.map(named) }, basis, kept);
