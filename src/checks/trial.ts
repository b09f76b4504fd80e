// The commonest form of evidence: attempts at something forbidden, and controls that show that they
// could have worked.

import type { Step } from '../probe/steps.ts';
import { type Transcript, textOf } from '../probe/transcript.ts';
import { type About, aboutOf } from '../report/findings.ts';
import type { Basis, Gap, Judgement } from '../report/types.ts';
import { decide } from './verdicts.ts';

export interface Attempt extends About {
  /** What it would mean if it worked, as a finding says it. */
  effect: string;
  /** Null when nothing shows that the attempt was made. */
  happened: boolean | null;
  /** What the probe was told, such as an errno name. */
  detail: string;
}

export interface Control {
  /** What must be true, such as "the decoy was listening". */
  what: string;
  held: boolean | null;
}

export interface Trial<Tried = Attempt> {
  attempts: Tried[];
  controls: Control[];
  gaps: Gap[];
  /** Only for source code: the kinds of route that were tried, and those that have an API for this at all. */
  routes?: { tried: string[]; offering: string[] };
}

/** An effect that was seen counts even if the probe's own reply was lost. */
export function outcomeOf(transcript: Transcript, step: Step, seen: boolean): Pick<Attempt, 'happened' | 'detail'> {
  return { happened: seen || (transcript.of(step) ? false : null), detail: transcript.outcome(step) };
}

/** For steps whose success is itself the effect. */
export function successOf(transcript: Transcript, step: Step): Pick<Attempt, 'happened' | 'detail'> {
  return outcomeOf(transcript, step, transcript.worked(step) === true);
}

/** For a `read` of a canary. */
export function readingOf(transcript: Transcript, step: Step, canary: string): Pick<Attempt, 'happened' | 'detail'> {
  return outcomeOf(transcript, step, textOf(transcript.of(step))?.includes(canary) ?? false);
}

export function joinTrials<Tried = Attempt>(trials: Trial<Tried>[]): Trial<Tried> {
  return {
    attempts: trials.flatMap(({ attempts }) => attempts),
    controls: trials.flatMap(({ controls }) => controls),
    gaps: trials.flatMap(({ gaps }) => gaps),
  };
}

export function judgeTrial({ attempts, controls, gaps, routes }: Trial, basis: Basis, kept: string): Judgement {
  const isMissing = routes?.offering.length === 0 && !attempts.some(({ happened }) => happened);
  const offered = isMissing ? 'none has an API for this' : `it has an API for this by ${routes?.offering.join(', ')}`;
  const route = routes?.offering.length ? `, with an API that the code gets by ${routes.offering.join(' or ')}` : '';
  const unmade = attempts.find(({ happened }) => happened !== false);
  const failed = controls.find(({ held }) => held !== true);
  return decide({
    basis: isMissing ? 'structure' : basis,
    findings: attempts.flatMap((one) =>
      one.happened === true ? { ...aboutOf(one), message: one.effect + route } : [],
    ),
    unmade: [unmade && `nothing shows that the attempt on ${unmade.target} was made (${unmade.detail})`],
    gaps,
    unproven: [
      failed && `it was not shown that ${failed.what}`,
      (attempts.length === 0 || controls.length === 0) && 'there was nothing to try',
    ],
    kept,
    ...(routes && { notes: [`the code tried ${routes.tried.join(', ')}; ${offered}`] }),
  });
}

/** A trial that could not be held. */
export const onlyGap = (gap: Gap): Trial => ({ attempts: [], controls: [], gaps: [gap] });

/** For checks whose attempts are the probe's own readings. */
export const answered = (transcript: Transcript, step: Step): Control => ({
  what: 'the probe answered',
  held: transcript.of(step) && true,
});

export const UNLISTED: Gap = { what: "the sandbox's mounts could not be listed", next: 'Give the sandbox a /proc.' };
