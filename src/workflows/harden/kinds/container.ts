// docker run and podman run: the line with other flags.

import { commandWords, type EngineCommand, type EngineFlag, flagValue } from '../../../backends/engine/command-line.ts';
import { type ContainerEdit, edited, flag, slotOf } from '../../../backends/engine/writing/slots.ts';
import type { Swap } from '../../../remedies/types.ts';
import type { Builder } from '../kind.ts';

export const frontOf = (edits: ContainerEdit[]): string[] => edits.flatMap(({ front = [] }) => front);

/** A copy keeps the options with which an engine labels or owns what it mounts. */
export function swapping(flags: EngineFlag[], swaps: Swap[]): ContainerEdit {
  const set = swaps.map(({ path, point, readOnly }) => {
    const typed = flags.findLast((one) => one.name === 'volume' && slotOf(one) === slotOf(flag('volume', point)));
    const kept = (typed?.value?.split(':')[2]?.split(',') ?? []).filter((option) =>
      /^([zZUO]|no(exec|suid|dev))$/.test(option),
    );
    return flag('volume', `${path}:${point}:${[readOnly ? 'ro' : 'rw', ...kept].join(',')}`);
  });
  return { set };
}

export function entrypointOn(line: EngineCommand): boolean | undefined {
  const given = flagValue(line, 'entrypoint');
  return given === null ? undefined : given !== '';
}

export const containerBuilder = (line: EngineCommand): Builder<ContainerEdit> => ({
  line,
  entrypoint: entrypointOn(line),
  mayBindRoot: line.flags.some(({ name }) => name === 'rootfs'),
  async build(edits, swaps) {
    const flags = edited(line.flags, [...edits, swapping(line.flags, swaps)]);
    return { command: [...frontOf(edits), ...commandWords({ ...line, flags, command: [] })], files: {} };
  },
});
