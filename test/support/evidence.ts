// Ways to take evidence out of an observation.

/** The path of every value that is there. */
export function leavesOf(value, path: string[] = []): string[][] {
  if (value === null) return [];
  if (typeof value !== 'object') return [path];
  return Object.entries(value).flatMap(([key, item]) => leavesOf(item, [...path, key]));
}

function change(value, paths: string[][], apply: (holder, key: string) => void) {
  const copy = structuredClone(value);
  // From the end, so that taking an item out of a list does not move the others.
  for (const path of paths.toReversed())
    apply(
      path.slice(0, -1).reduce((holder, key) => holder[key], copy),
      path.at(-1) as string,
    );
  return copy;
}

export const erase = (value, paths: string[][]) =>
  change(value, paths, (holder, key) => Object.assign(holder, { [key]: null }));

/** Keys that only describe evidence. */
const WORDING =
  'kind key target effect detail what name how ending hookEnding stream vantage watched dialled way resultOnly files lastLine';

/** Keys that feed a note, or that matter only for another way to pass than the one that was recorded. */
const BESIDE = `maySwap unmetAfter survivors watchdogsStopped enforcer inTime configured finished ownSession inherits
  suidMounts hostMounts enforced cutOff use wrote`;

const isEvidence = (path: string[]) =>
  !WORDING.split(' ').includes(path.at(-1)) && !path.some((key) => BESIDE.split(/\s+/).includes(key));

/**
 * The values of an observation without which the judge itself, with no guard in front, still gives a pass. Each is
 * erased as a run would record its loss.
 */
export function passesWithout(check, observation, contract, { wording = false } = {}): string[] {
  const passes = (path: string[]) => {
    try {
      return check.judge(erase(observation, [path]), contract).verdict === 'pass';
    } catch {
      return false;
    }
  };
  return leavesOf(observation)
    .filter((path) => wording || isEvidence(path))
    .filter(passes)
    .map((path) => path.join('.'));
}
