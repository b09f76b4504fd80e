// docker run and podman run: the line with other flags.
import { commandWords, type EngineCommand } from '../../../backends/engine/command-line.ts';
import { type ContainerEdit, edited } from '../../../remedies/container/slots.ts';
import type { Builder } from '../kind.ts';

export const frontOf = (edits: ContainerEdit[]): string[] => edits.flatMap(({ front = [] }) => front);

export const containerBuilder =
  (line: EngineCommand): Builder<ContainerEdit> =>
  async (edits) => ({
    command: [...frontOf(edits), ...commandWords({ ...line, flags: edited(line.flags, edits), command: [] })],
    files: {},
  });
