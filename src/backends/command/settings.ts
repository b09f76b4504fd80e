// Changes to the launcher's command line.

import { isSame, type Json } from '../../base/json.ts';
import { joinWords } from '../../base/words.ts';
import { limit, unknown } from '../../report/changes/directions.ts';
import { change } from '../../report/changes/walk.ts';
import type { SettingChange } from '../../report/types.ts';
import { describePrefix } from '../engine/command-line.ts';
import { splitBubblewrap } from './bubblewrap-options.ts';
import { bubblewrapChanges } from './bubblewrap-settings.ts';
import { differences } from './word-differences.ts';

function wordChanges(field: string, old: string[], now: string[]): SettingChange[] {
  return differences(old, now).flatMap(({ removed, added, after }) => {
    // A changed value is shown with its flag.
    const isValue = [removed[0], added[0]].every((word) => word !== undefined && !word.startsWith('-'));
    const lead = isValue && after && /^-[^=]+$/.test(after) ? [after] : [];
    const shown = (words: string[]): Json => (words.length > 0 ? joinWords([...lead, ...words]) : null);
    return change(field, shown(removed), shown(added), unknown);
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
