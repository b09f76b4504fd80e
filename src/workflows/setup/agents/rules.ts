// What the settings of `codex sandbox` or srt promise, when that command runs in a stand-in home and workspace.
import { OUTSIDE, UNLISTED, WHY } from '../../../backends/agent/layers.ts';
import type { Place } from '../../../backends/agent/place.ts';
import { shownText } from '../../../backends/agent/settings.ts';
import type { Denial, Reading } from '../../../backends/agent/types.ts';

export interface Rules {
  /** The file that they came from. */
  file: string;
  /** Paths as the settings write them: absolute, below `~`, or relative to the workspace. */
  unreadable: string[];
  unwritable: string[];
  writable: string[];
  /** Hosts, with or without a port. `*` is any. */
  allowed: string[];
  denied: string[];
  /** The launcher, to be started in {workspace} with {home} as its home. */
  command: string[];
  gateway?: string[];
  /** The checks that the settings give up, with the reasons. */
  except?: Record<string, string>;
  /** What was left out, and why. */
  notes: string[];
}

/** Null unless the command is this one's. */
export type RuleReader = (words: string[], place: Place) => Promise<Rules | null>;

export function promisesIn(
  place: Place,
  { rules, writable, hosts }: Pick<Reading, 'rules' | 'writable' | 'hosts'>,
): Omit<Rules, 'file' | 'command'> {
  // A rule that spells a path out stays with the real one, and does not follow the stand-in.
  const spelled = (path: string, texts: string[]): string => {
    const whole = place.absolute(path);
    return texts.some((text) => text.includes(whole.replace(/\/sandproof-stand-in$/, ''))) ? whole : path;
  };
  const isTried = (denial: Denial): boolean =>
    ![OUTSIDE.what, UNLISTED.what].includes(denial.what) && denial.kind !== 'variable';
  const denied = (kind: Denial['kind']): string[] =>
    rules.flatMap(({ text, denies }) => {
      // What cannot be read is tried as that alone, and a real folder that may be read is no secret.
      const own = denies.filter((one) => one.kind === kind && isTried(one) && denies[0]?.kind === kind);
      return own.flatMap(({ what }) =>
        kind === 'host'
          ? what
          : kind === 'write' && /"read"$/.test(text) && /^\/|stand-in$/.test(spelled(what, [text]))
            ? []
            : spelled(what, [text]),
      );
    });
  const open = rules.filter(
    ({ denies, untested, isSandbox }) =>
      !isSandbox && untested !== WHY.allows && !denies.some((one) => isTried(one) || one === UNLISTED),
  );
  return {
    unreadable: denied('read'),
    unwritable: denied('write'),
    writable: [
      ...new Set(
        writable.map((path) =>
          spelled(
            place.shown(path),
            rules.map(({ text }) => text),
          ),
        ),
      ),
    ],
    allowed: hosts,
    denied: denied('host'),
    notes: open.map((rule) => `No promise: ${shownText(rule)}; ${rule.untested ?? 'it has no stand-in here'}.`),
  };
}
