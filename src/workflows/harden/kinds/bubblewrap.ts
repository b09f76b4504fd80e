// bubblewrap: the line with other options, and the programs that go around it.

import { posix } from 'node:path';
import { splitBubblewrap } from '../../../backends/command/bubblewrap-options.ts';
import type { BubblewrapEdit } from '../../../backends/command/bubblewrap-writing.ts';
import { UsageError } from '../../../base/errors.ts';
import { isSame } from '../../../base/json.ts';
import { isWithin } from '../../../base/paths.ts';
import type { Swap } from '../../../remedies/types.ts';
import type { Builder } from '../kind.ts';

/** Each copy is bound just after the last bind that shows its point, so that later options cover it as before. */
function withCopies(words: string[], swaps: Swap[]): string[] {
  const { options } = splitBubblewrap(['bwrap', ...words]);
  const targets = options.map(({ name, values }) =>
    /-bind(-try)?$/.test(name) ? posix.resolve('/', values[1] ?? '') : null,
  );
  const placeOf = ({ point }: Swap): number =>
    targets.findLastIndex((target) => target !== null && isWithin(point, target));
  const outerFirst = swaps.toSorted((a, b) => a.point.length - b.point.length);
  return options.flatMap((option, index) => {
    const here = outerFirst.filter((swap) => placeOf(swap) === index);
    const kept = here.some(({ point }) => point === targets[index]) ? [] : option.words;
    const bind = option.name.startsWith('--dev-') ? '--dev-bind' : '--bind';
    return [...kept, ...here.flatMap(({ path, point, readOnly }) => [readOnly ? '--ro-bind' : bind, path, point])];
  });
}

/** Null unless the line calls bwrap. */
export function bubblewrapBuilder(command: string[]): Builder<BubblewrapEdit> | null {
  const at = command.findIndex((word) => posix.basename(word) === 'bwrap');
  if (at === -1) return null;
  const { options, rest } = splitBubblewrap(command);
  if (options.some(({ name }) => name === '--args')) throw new UsageError("harden cannot read bwrap's --args");
  const tail = rest.slice(at + 1).filter((word, index) => index > 0 || word !== '--');
  const build: Builder<BubblewrapEdit>['build'] = async (edits, swaps) => {
    const fronts = edits.flatMap(({ front }) => front ?? []).sort((a, b) => a.rank - b.rank);
    const edited = options.flatMap(({ words }) =>
      edits.reduce((now, { swap }) => (swap && isSame(swap[0], now) ? swap[1] : now), words),
    );
    const own = withCopies(edited, swaps);
    const inside = [...edits.flatMap(({ inner = [] }) => inner), ...tail];
    const added = [...edits.flatMap(({ add = [] }) => add), ...edits.flatMap(({ last = [] }) => last)];
    return {
      command: [
        ...command.slice(0, at),
        ...fronts.flatMap(({ words }) => words),
        ...command.slice(at, at + 1),
        ...own,
        ...added,
        '--',
        ...inside,
      ],
      files: {},
    };
  };
  return { build, mayBindRoot: true };
}
