import type { Box, Runtime } from './box.ts';

/** One of the choices, as the seed has it. */
export type Pick = <T>(...choices: T[]) => T;

/** Whether the weakness is real, by a plain busybox command. */
export type Witness = () => Promise<boolean>;

export interface Kind {
  name: string;
  /** The check that owns it. */
  check: string;
  only?: Runtime;
  /** Two kinds that name the same part of the sandbox do not go together. `whole` goes with nothing. */
  parts?: string[];
  /** No busybox command can show it, so it is not drawn for generated sandboxes. */
  unwitnessed?: boolean;
  /** The check names what it cannot account for, and does not fail. */
  undecided?: boolean;
  /** Builds the weakness, or with `weak` false its corrected version. */
  build(box: Box, weak: boolean, pick: Pick): Witness | undefined;
}

/** A kind that replaces one of the sandbox's defaults. Null leaves it out. */
export function replacing(
  name: string,
  check: string,
  part: string,
  by: Partial<Record<Runtime, string[] | null>>,
  shown: string,
): Kind {
  const runtimes = Object.keys(by);
  return {
    name,
    check,
    parts: [part],
    ...(runtimes.length === 1 && { only: runtimes[0] }),
    build(box, weak) {
      if (weak) box.options[part] = by[box.runtime];
      return () => box.can(shown);
    },
  };
}
