// Changes to the launcher's command line.

import { posix } from 'node:path';
import { isSame, type Json, without } from '../../base/json.ts';
import { joinWords } from '../../base/words.ts';
import type { SettingChange } from '../../report/types.ts';
import { harmless, limit, unknown } from '../../settings/directions.ts';
import { isHarmlessVariable } from '../../settings/variables.ts';
import { change } from '../../settings/walk.ts';
import type { SettingsReader } from '../backend.ts';
import { describePrefix } from '../engine/command-line.ts';
import { withoutTimeout } from '../engine/command-line-prefix.ts';
import { splitBubblewrap } from './bubblewrap-options.ts';
import { bubblewrapChanges, bubblewrapModel } from './bubblewrap-settings.ts';
import { bubblewrapWriters } from './bubblewrap-writing.ts';
import { differences } from './word-differences.ts';

/** The words that pass a harmless variable on, as `-e TZ=UTC` does. */
function harmlessIn(words: string[]): string[] {
  return words.flatMap((word, at) => {
    const flag = /^(-e|--env)$/.test(words[at - 1] ?? '') ? words[at - 1] : undefined;
    const name = (flag ? /^(\w+)(?:=|$)/ : /^--env=(\w+)(?:=|$)/).exec(word)?.[1];
    return name && isHarmlessVariable(name) ? [flag ?? word, word] : [];
  });
}

function wordChanges(field: string, old: string[], now: string[]): SettingChange[] {
  const settled = new Set(
    [old, now].flatMap((words) => [...harmlessIn(words), ...without(words, withoutTimeout(words))]),
  );
  return differences(old, now).flatMap(({ removed, added, after }) => {
    // A changed value is shown with its flag.
    const isValue = [removed[0], added[0]].every((word) => word !== undefined && !word.startsWith('-'));
    const lead = isValue && after && /^-[^=]+$/.test(after) ? [after] : [];
    const shown = (words: string[]): Json => (words.length > 0 ? joinWords([...lead, ...words]) : null);
    return change(
      field,
      shown(removed),
      shown(added),
      [...removed, ...added].every((word) => settled.has(word)) ? harmless : unknown,
    );
  });
}

export function commandChanges(field: string, old: string[], now: string[]): SettingChange[] {
  if (isSame(old, now)) return [];
  const [before, after] = [splitBubblewrap(old), splitBubblewrap(now)];
  const timeout = (words: string[]): Json => describePrefix(words).timeout || null;
  return [
    ...bubblewrapChanges(field, before.options, after.options),
    ...change(`${field}.timeout`, timeout(old), timeout(now), limit),
    ...wordChanges(field, before.rest, after.rest),
  ];
}

export const COMMAND_SETTINGS: SettingsReader = {
  // Behind a wrapper, bubblewrap's options cannot be seen.
  notation({ runtime, command }) {
    if (runtime !== 'bubblewrap' || !command.some((word) => posix.basename(word) === 'bwrap')) return null;
    const settings = bubblewrapModel(splitBubblewrap(command).options);
    return { settings, writers: bubblewrapWriters(command), limitsByUser: true };
  },
};
