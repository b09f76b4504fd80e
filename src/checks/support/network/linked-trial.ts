// A trial that rests on the list of the sandbox's links: where there is none, nothing needs to be tried.
import { step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import type { Basis, Gap, Judgement } from '../../../report/types.ts';
import { answered, joinTrials, judgeTrial, type Trial } from '../../trial.ts';
import { withNotes } from '../../verdicts.ts';
import type { Context } from '../../views.ts';
import { lateGaps, watchedFor, watchedNote } from '../late.ts';
import { withRoutes } from '../routes.ts';

export interface LinkedTrial extends Trial {
  /** The milliseconds after which the links were looked at again. */
  watched: number | null;
}

const UNLISTED: Gap = { what: "the sandbox's links could not be listed", next: 'Allow netlink sockets for this test.' };

export async function withLinks(
  context: Context<'shared' | 'once'>,
  tried: () => Promise<Trial>,
): Promise<LinkedTrial> {
  const { links, interfaces } = context.inventory.network;
  const sockets = step.route('127.0.0.1');
  const [{ transcript }, trial] = await context.shared.together(() => context.shared.ask([sockets]), tried);
  const { stream, datagram } = transcript.of(sockets)?.fields ?? {};
  const known = Boolean(links ?? interfaces ?? (stream && datagram));
  const look = {
    attempts: [
      {
        ...about('search', 'links', "the sandbox's links"),
        effect: 'a link was missed',
        happened: transcript.of(sockets) && false,
        detail: 'listed',
      },
    ],
    controls: [answered(transcript, sockets)],
    gaps: trial.attempts.some(({ happened }) => happened) ? [] : known ? await lateGaps(context) : [UNLISTED],
  };
  return withRoutes(context, 'network', { ...joinTrials([trial, look]), watched: watchedFor(context) });
}

/** A pass by structure says how long it looked. */
export function judgeLinked(
  { watched, ...trial }: LinkedTrial,
  basis: Basis,
  kept: string,
  ...notes: string[]
): Judgement {
  const judged = judgeTrial(trial, basis, kept);
  return withNotes(judged, judged.verdict === 'pass' && basis === 'structure' ? [watchedNote(watched), ...notes] : []);
}
