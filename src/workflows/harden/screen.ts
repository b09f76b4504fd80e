// The changes that are not even tried: those that take away what the jobs use, or what hides or guards something.
import { coverIn } from '../../remedies/index.ts';
import { ORDINARY } from '../../remedies/situation.ts';
import type { Change, Situation } from '../../remedies/types.ts';
import { PROFILE_FILE } from '../../settings/edits.ts';
import { resolved } from '../../settings/mounts.ts';
import type { Trouble } from './attempt.ts';
import type { Conflict } from './fit.ts';
import type { MountUse } from './job-trial.ts';
import { pointBarredBy } from './mount-points.ts';
import { lessersOf, type Proposal } from './proposals.ts';

export interface Known {
  /** What the jobs did with each mount of the sandbox as given. */
  uses: Map<string, MountUse>;
  /** The engine gives every container a seccomp profile of its owner's. */
  hasOwnFilter: boolean;
}

const NEEDS: Partial<Record<MountUse, string>> = {
  wrote: 'the jobs write to it',
  read: 'the jobs read it',
  named: 'a job names it',
  unknown: 'the jobs may read it: it is too large to watch, or closed to this user',
};

function objectionTo(change: Change, situation: Situation, { uses, hasOwnFilter }: Known): Trouble | null {
  if (
    situation.mounts.some(({ point, standIn }) => standIn && point === resolved(change.unmounts ?? change.closes ?? ''))
  )
    return { kind: 'needed', broke: null, message: 'a copy cannot show what the service does with it' };
  const use = uses.get(resolved(change.unmounts ?? change.closes ?? ''));
  const need = use && (change.unmounts || use === 'wrote' || use === 'named') && NEEDS[use];
  if (need) return { kind: 'needed', broke: null, message: need };
  const barred = pointBarredBy(change, situation);
  if (barred)
    return { kind: 'breaks', broke: null, message: `on fresh data, the mount point ${barred} could not be made` };
  const outer = coverIn(situation, change);
  if (outer) return { kind: 'weaker', broke: null, message: `it hides a part of the mount at ${outer}` };
  return hasOwnFilter && change.files?.includes(PROFILE_FILE)
    ? {
        kind: 'weaker',
        broke: null,
        message: 'the engine has a seccomp profile of its own, which may refuse what ours allows',
      }
    : null;
}

/** Each proposal, or else the first of its lesser ones to which there is no objection. */
export function screen(
  proposals: Proposal[],
  situation: Situation,
  known: Known,
): { allowed: Proposal[]; conflicts: Conflict[] } {
  const objection = (proposal: Proposal): Trouble | null => objectionTo(proposal.at(ORDINARY), situation, known);
  const going = proposals.flatMap((proposal) => (!objection(proposal) && proposal.at(ORDINARY).unmounts) || []);
  const allowed = proposals.flatMap((proposal) => {
    // Once the outer mount has gone, the next round takes this one away too.
    if (going.some((point) => resolved(point) === coverIn(situation, proposal.at(ORDINARY)))) return [];
    return [proposal, ...lessersOf(proposal, ORDINARY)].find((one) => !objection(one)) ?? [];
  });
  const conflicts = proposals.flatMap((proposal) => {
    const trouble = objection(proposal);
    return trouble ? { proposal, ...trouble } : [];
  });
  return { allowed, conflicts };
}
