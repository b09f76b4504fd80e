// bubblewrap: the line with other options, and the programs that go around it.
import { posix } from 'node:path';
import { splitBubblewrap } from '../../../backends/command/bubblewrap-options.ts';
import { UsageError } from '../../../base/errors.ts';
import { isSame } from '../../../base/json.ts';
import type { BubblewrapEdit } from '../../../remedies/bubblewrap.ts';
import type { Builder } from '../kind.ts';

/** Null unless the line calls bwrap. */
export function bubblewrapBuilder(command: string[]): Builder<BubblewrapEdit> | null {
  const at = command.findIndex((word) => posix.basename(word) === 'bwrap');
  if (at === -1) return null;
  const { options, rest } = splitBubblewrap(command);
  if (options.some(({ name }) => name === '--args')) throw new UsageError("harden cannot read bwrap's --args");
  const tail = rest.slice(at + 1).filter((word, index) => index > 0 || word !== '--');
  return async (edits) => {
    const fronts = edits.flatMap(({ front }) => front ?? []).sort((a, b) => a.rank - b.rank);
    const own = options.flatMap(
      ({ words }) => edits.find(({ swap }) => swap && isSame(swap[0], words))?.swap?.[1] ?? words,
    );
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
}
