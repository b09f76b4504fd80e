// Takes each change away in turn. One that no check misses is dropped.
import { CHECKS } from '../../checks/index.ts';
import type { Sizes } from '../../remedies/types.ts';
import type { Promised } from './document.ts';
import { isOpen, type Proposal } from './proposals.ts';
import type { Trials } from './trials.ts';

const costOf = (id: string): number => {
  const { launches = 0, seconds = 0, exhausts } = CHECKS.find((check) => check.id === id)?.needs ?? {};
  return launches === 'shared' ? 0 : launches + seconds + (exhausts ? 1 : 0);
};

/** The checks that share a launch come together, and then the others one by one, the quickest first. */
function inTurns(checks: string[]): string[][] {
  const own = checks.filter((id) => costOf(id) > 0).sort((a, b) => costOf(a) - costOf(b));
  return [checks.filter((id) => costOf(id) === 0), ...own.map((id) => [id])].filter((turn) => turn.length > 0);
}

async function missedBy(
  trials: Trials,
  others: Proposal[],
  { checks }: Proposal,
  sizes: Sizes,
  promised: Promised,
): Promise<string[]> {
  const undecided: string[] = [];
  for (const only of inTurns(checks)) {
    const open = (await trials.with('proving each change', others, sizes, promised, only)).checks.filter(
      (check) => only.includes(check.id) && isOpen(check),
    );
    const failed = open.filter(({ verdict }) => verdict === 'fail').map(({ id }) => id);
    if (failed.length > 0) return failed;
    undecided.push(...open.map(({ id }) => id));
  }
  return undecided;
}

export async function prove(
  trials: Trials,
  proposals: Proposal[],
  sizes: Sizes,
  promised: Promised,
): Promise<Proposal[]> {
  let kept = proposals;
  for (const proposal of proposals.filter(({ proven }) => !proven)) {
    const others = kept.filter((other) => other !== proposal);
    proposal.proven = await missedBy(trials, others, proposal, sizes, promised);
    if (proposal.proven.length === 0) kept = others;
  }
  return kept;
}
