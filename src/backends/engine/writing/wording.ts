// Says what an edit of a container's flags adds and removes, as flags or as Compose's keys.

import { redactWords } from '../../../base/secrets/redact.ts';
import { joinWords } from '../../../base/words.ts';
import type { Written } from '../../../settings/edits.ts';
import { settingLines } from '../../../settings/yaml-lines.ts';
import { keyIn, linesIn, type OwnDialect } from '../api/dialects.ts';
import { type EngineFlag, flagWords } from '../command-line.ts';
import { composeKey, composeSettings } from './compose-keys.ts';
import { type ContainerEdit, type Line, pointOf, slotOf } from './slots.ts';

/** What is safe to show depends on whose options they are. */
const redacted = (words: string[]): string => joinWords(redactWords(['docker', 'run', ...words]).slice(2));

/** A mount is named by its point, since its source may be one job's folder. */
function shownIn(dialect: OwnDialect, one: EngineFlag): string {
  const entry =
    pointOf(one) ?? (one.name === 'env' || /^seccomp=/.test(one.value ?? '') ? one.value?.split('=')[0] : undefined);
  return entry
    ? `the entry for ${entry} in ${keyIn(dialect, one)}`
    : (linesIn(dialect, [one])[0] ?? `the setting for --${one.name}`);
}

function addedLines({ isCompose, dialect }: Line, flags: EngineFlag[]): string[] {
  if (dialect !== 'flags') return linesIn(dialect, flags);
  return isCompose ? settingLines(composeSettings(flags)) : flagWords(flags).map((word) => joinWords([word]));
}

/** As it was typed, if it was. A variable's value is left out. */
function shown(one: EngineFlag, { words, isCompose, dialect }: Line): string {
  if (dialect !== 'flags') return shownIn(dialect, one);
  if (one.name === 'env') return `--${slotOf(one)}`;
  const long = flagWords([one]);
  const at = words.findIndex((word, index) => word === one.value && /^-[^=]*$/.test(words[index - 1] ?? ''));
  if (at > 0) return redacted(words.slice(at - 1, at + 1));
  const isTyped = words.includes(long[0] ?? '');
  return isCompose && !isTyped ? `${composeKey(one.name)}: ${one.value ?? true}` : redacted(long);
}

/** Nothing if the line has all of it already. */
export function written(line: Line, piece: ContainerEdit, rest: Partial<Written> = {}): Written<ContainerEdit>[] {
  const isSame = (a: EngineFlag, b: EngineFlag): boolean => a.name === b.name && a.value === b.value;
  const { set = [], unset = [] } = piece;
  const slots = [...unset, ...set.map(slotOf)];
  const gone = line.flags.filter((one) => slots.includes(slotOf(one)) && !set.some((other) => isSame(one, other)));
  const added = set.filter((one) => !line.flags.some((other) => isSame(one, other)));
  if (gone.length + added.length === 0 && !piece.front) return [];
  return [{ adds: addedLines(line, added), removes: gone.map((one) => shown(one, line)), ...rest, piece }];
}
