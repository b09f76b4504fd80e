const fold = (word: string): string => word.toLowerCase().replace(/[-_ ]/g, '');

/** Edits that turn one word into the other. Swapping two neighbours counts as one. */
function distance(from: string, to: string): number {
  let older: number[] = [];
  let previous = Array.from({ length: to.length + 1 }, (_, index) => index);
  const cost = (row: number[], index: number): number => row[index] ?? Number.POSITIVE_INFINITY;
  for (let i = 0; i < from.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < to.length; j++) {
      const replaced = cost(previous, j) + (from[i] === to[j] ? 0 : 1);
      const swapped = from[i] === to[j - 1] && from[i - 1] === to[j] ? cost(older, j - 1) + 1 : replaced;
      row.push(Math.min(replaced, swapped, cost(previous, j + 1) + 1, cost(row, j) + 1));
    }
    [older, previous] = [previous, row];
  }
  return cost(previous, to.length);
}

/** The candidate that `word` is most likely a misspelling of. Case, hyphens and underscores do not count. */
export function closest(word: string, candidates: readonly string[]): string | undefined {
  const wanted = fold(word);
  let best: string | undefined;
  let allowed = Math.min(3, Math.max(1, Math.floor(wanted.length / 3)));
  for (const candidate of candidates) {
    const folded = fold(candidate);
    if (Math.abs(folded.length - wanted.length) > allowed) continue;
    const edits = distance(wanted, folded);
    if (edits > allowed) continue;
    best = candidate;
    allowed = edits - 1;
  }
  return best;
}
