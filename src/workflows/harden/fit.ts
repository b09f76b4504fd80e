// Which of the proposed changes the jobs can live with, and under which limits.
import { ORDINARY } from '../../remedies/situation.ts';
import type { Sizes } from '../../remedies/types.ts';
import type { Attempt, Attempts, Trouble } from './attempt.ts';
import { limitsSetBy } from './document.ts';
import { changesOf, lessersOf, type Proposal } from './proposals.ts';
import { generous, larger, sizesFor, usedIn } from './sizes.ts';

/** A change that was left out. */
export interface Conflict extends Trouble {
  proposal: Proposal;
}

interface Tried extends Attempt {
  changes: Proposal[];
  /** What lets the jobs work with those. */
  aids: Proposal[];
}

export interface Fitted extends Pick<Attempt, 'report' | 'done'> {
  changes: Proposal[];
  aids: Proposal[];
  conflicts: Conflict[];
  sizes: Sizes;
  /** Null with no job. */
  used: Sizes | null;
}

const namesOf = (set: Proposal[]): string => set.map(({ name }) => name).join();

/** The first of the choices that works, with the first set of aids that any does. If none works, the very first. */
async function withAids(attempts: Attempts, choices: Proposal[][], sets: Proposal[][], sizes: Sizes): Promise<Tried> {
  const failed: Tried[] = [];
  for (const aids of sets)
    for (const changes of choices) {
      if (failed.some((one) => one.changes === changes && one.isFinal)) continue;
      const tried = { ...(await attempts.try(changesOf([...changes, ...aids], sizes))), changes, aids };
      if (!tried.trouble) return tried;
      failed.push(tried);
    }
  return failed[0] as Tried;
}

/** All at once if that works, and otherwise one after another. */
async function choose(
  attempts: Attempts,
  wanted: Proposal[],
  sets: Proposal[][],
  sizes: Sizes,
): Promise<{ kept: Tried; conflicts: Conflict[] }> {
  const [lead, ...others] = wanted;
  const users = lead?.name === 'user' ? lessersOf(lead, sizes).map((user) => [user, ...others]) : [];
  const whole = await withAids(attempts, [wanted, ...users], sets, sizes);
  if (!whole.trouble) return { kept: whole, conflicts: [] };
  const conflicts: Conflict[] = [];
  let kept: Tried = {
    changes: [],
    aids: [],
    report: attempts.given,
    done: attempts.first,
    trouble: null,
    isFinal: false,
  };
  for (const [index, first] of wanted.entries()) {
    for (const proposal of [first, ...lessersOf(first, sizes)]) {
      // What has helped so far is tried first.
      const aids = [kept.aids, ...sets.filter((set) => namesOf(set) !== namesOf(kept.aids))];
      const tried = await withAids(attempts, [[...kept.changes, proposal]], aids, sizes);
      if (tried.trouble && proposal === first) conflicts.push({ proposal, ...tried.trouble });
      if (tried.trouble?.kind === 'needed') break;
      if (tried.trouble) continue;
      kept = tried;
      break;
    }
    // With the culprit found, the rest may well work together.
    if (conflicts.at(-1)?.proposal !== first || index + 2 >= wanted.length) continue;
    const rest = await withAids(attempts, [[...kept.changes, ...wanted.slice(index + 1)]], [kept.aids], sizes);
    if (!rest.trouble) return { kept: rest, conflicts };
  }
  return { kept, conflicts };
}

export async function fitToJobs(attempts: Attempts, wanted: Proposal[], sets: Proposal[][]): Promise<Fitted> {
  const { first } = attempts;
  const room = first ? generous() : ORDINARY;
  const { kept, conflicts } = await choose(attempts, wanted, sets, room);
  const used = first && kept.done && usedIn(first.runs, kept.done.runs);
  const setsLimits = Object.keys(limitsSetBy(changesOf(kept.changes, room))).length > 0;
  for (let sizes = used && setsLimits ? sizesFor(used) : null; sizes; ) {
    const tried = await withAids(attempts, [kept.changes], [kept.aids], sizes);
    if (!tried.trouble) return { ...tried, conflicts, sizes, used };
    sizes = larger(sizes, tried.done?.longest ?? 0);
  }
  return { ...kept, conflicts, sizes: room, used };
}
