// What every format says about drift. Nothing here is escaped yet.

import { isMap, type Json, textOf, without, wordsOf } from '../base/json.ts';
import { formatAmount, type Unit } from '../contract/units.ts';
import { blindSpots } from '../report/fingerprint.ts';
import type { Drift, SettingChange, VerdictChange } from '../report/types.ts';
import { plural } from './wording.ts';

const UNITS: [RegExp, Unit][] = [
  [/\.(Memory|MemorySwap|ShmSize|memory|swap|disk|output|size)$/, 'bytes'],
  [/\.(time|timeout|startup|crashGrace|cancelGrace|retention)$/, 'milliseconds'],
];

const LONGEST_VALUE = 400;

function spelt(value: Json): string {
  if (Array.isArray(value)) return value.map(spelt).join(' ') || 'none';
  if (!isMap(value)) return value === null ? 'none' : textOf(value) || '""';
  const fields = Object.entries(value).map(([key, inner]) => `${key}: ${spelt(inner)}`);
  return `{${fields.join(', ')}}`;
}

function shown(value: Json): string {
  const text = spelt(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}...` : text;
}

/** "64 -> 128", or for a list what it gained and lost. */
export function valuesOf({ field, old, new: now }: SettingChange): string {
  if (Array.isArray(old) && Array.isArray(now) && !field.endsWith('command')) {
    const [added, removed] = [without(wordsOf(now), wordsOf(old)), without(wordsOf(old), wordsOf(now))];
    const parts = Object.entries({ added, removed }).filter(([, items]) => items.length > 0);
    if (parts.length > 0) return parts.map(([verb, items]) => `${verb} ${shown(items)}`).join('; ');
  }
  if (field === 'accepted.User' && now === null)
    return `${shown(old)} -> the image's own user, which is root unless it names another`;
  const unit = UNITS.find(([pattern]) => pattern.test(field))?.[1];
  const amount = (value: Json): string =>
    unit && typeof value === 'number' && value >= 0 ? formatAmount(value, unit) : shown(value);
  if (shown(old) === shown(now) && (old === null || now === null))
    return old === null ? 'not set -> none' : 'none -> not set';
  // Rounding must not make two amounts look the same.
  const say = amount(old) === amount(now) ? shown : amount;
  return `${say(old)} -> ${say(now)}`;
}

export const settingLine = (setting: SettingChange): string => `${setting.field}: ${valuesOf(setting)}`;

export const flipOf = ({ old, new: now, byUpgrade }: VerdictChange): string =>
  (old === now ? `${now}, and has spread` : `${old ?? 'not run'} -> ${now ?? 'not run'}`) +
  (byUpgrade ? ', found by the upgrade' : '');

export function causesOf({ explainedBy }: VerdictChange, { settings }: Drift): SettingChange[] {
  const fields = new Set(explainedBy);
  const causes = settings.filter(({ field }) => fields.has(field));
  // What was observed only follows from what somebody set.
  const set = causes.filter(({ field }) => !field.startsWith('observed.'));
  const directed = causes.filter(({ direction }) => direction !== 'neutral');
  return [set, directed].find((some) => some.length > 0) ?? causes;
}

/** Regressions first. */
export const flipsOf = ({ verdicts }: Drift): VerdictChange[] =>
  verdicts.toSorted((a, b) => Number(b.regression) - Number(a.regression));

const MOST_WEAKER_NAMED = 4;

/** For a reader who has the settings beside them, so that a long list is not given twice. */
export function reasonsOf({ reasons, causes }: Drift): string[] {
  const others = reasons.filter((_, index) => causes[index]?.kind !== 'weaker');
  const weaker = reasons.length - others.length;
  return weaker > MOST_WEAKER_NAMED ? [...others, `${weaker} settings are weaker`] : reasons;
}

export function outcomeOf({ reasons, verdicts, settings, known }: Drift): string {
  if (reasons.length > 0) return 'The gate fails';
  const changes = verdicts.length + settings.length;
  const waved = settings.filter(({ direction }) => direction === 'unknown').length;
  const how = waved > 0 ? `${waved} let through by --allow-changed` : 'none for the worse';
  const still = known.length > 0 ? `; ${plural(known.length, 'known problem')}` : '';
  return `The gate passes: ${changes > 0 ? `${plural(changes, 'change')}, ${how}` : 'no drift'}${still}`;
}

export const blindSpotLine = (views: Parameters<typeof blindSpots>[0]): string =>
  `The fingerprint cannot see ${blindSpots(views).join('; ')}. To have the gate see those too, list files under artifacts in the contract, and commands that print the rest under evidence.`;
