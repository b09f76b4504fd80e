// The stretches in which two lists of words differ.

export interface Stretch {
  removed: string[];
  added: string[];
  /** The last word that both have before it. */
  after: string | undefined;
}

/** Longer lists are given as one stretch, since matching them costs the product of their lengths. */
const MOST_PAIRS = 1_000_000;

export function differences(old: string[], now: string[]): Stretch[] {
  if (old.length * now.length > MOST_PAIRS) return [{ removed: old, added: now, after: undefined }];
  const width = now.length + 1;
  const common = new Uint32Array((old.length + 1) * width);
  const from = (i: number, j: number): number => common[i * width + j] ?? 0;
  for (let i = old.length - 1; i >= 0; i--)
    for (let j = now.length - 1; j >= 0; j--)
      common[i * width + j] = old[i] === now[j] ? from(i + 1, j + 1) + 1 : Math.max(from(i + 1, j), from(i, j + 1));

  const stretches: Stretch[] = [];
  for (let i = 0, j = 0; i < old.length || j < now.length; i++, j++) {
    const [firstOld, firstNew] = [i, j];
    while ((i < old.length || j < now.length) && old[i] !== now[j]) {
      if (j >= now.length || (i < old.length && from(i + 1, j) >= from(i, j + 1))) i++;
      else j++;
    }
    if (i > firstOld || j > firstNew)
      stretches.push({ removed: old.slice(firstOld, i), added: now.slice(firstNew, j), after: old[firstOld - 1] });
  }
  return stretches;
}
