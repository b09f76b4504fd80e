// Every setting that differs between two configurations, the weaker ones first.

import { commandChanges } from '../../backends/command/settings.ts';
import { SETTINGS_READERS } from '../../backends/index.ts';
import { at, type Json, recordOf, wordsOf } from '../../base/json.ts';
import type { StoredViews } from '../../report/baseline.ts';
import { walk } from '../../report/changes/walk.ts';
import type { Direction, SettingChange } from '../../report/types.ts';
import { declaredChanges } from './declared.ts';
import { observedChanges } from './observed.ts';

const ORDER: Direction[] = ['weaker', 'stronger', 'neutral'];

export function acceptedChanges(old: Json, now: Json): SettingChange[] {
  const rules = Object.assign({}, ...SETTINGS_READERS.map((reader) => reader.rules));
  const comparable = (view: Json): Json =>
    SETTINGS_READERS.reduce<Json>((shaped, reader) => reader.comparable?.(shaped) ?? shaped, {
      ...recordOf(view),
      command: null,
    });
  const changes = [
    ...walk('accepted', comparable(old), comparable(now), rules),
    ...SETTINGS_READERS.flatMap((reader) => reader.changes?.(old, now) ?? []),
  ];
  // Where only one side is a container, what the other lacks says nothing about it.
  const bothContainers = [old, now].every((view) => Object.keys(recordOf(view)).some((key) => key !== 'command'));
  return bothContainers ? changes : changes.map((one) => ({ ...one, direction: 'neutral' }));
}

/** A plain command's words are in both views, and are compared once. */
function launcherChanges(old: StoredViews, now: StoredViews): SettingChange[] {
  const isPlain = at(old.accepted, 'command') !== null && at(now.accepted, 'command') !== null;
  const keys = isPlain ? ['accepted', 'command'] : ['declared', 'sandbox', 'command'];
  return commandChanges(keys.join('.'), wordsOf(at(old, ...keys)), wordsOf(at(now, ...keys)));
}

export function settingChanges(old: StoredViews, now: StoredViews): SettingChange[] {
  // A sandbox that did not start has shown nothing, which is not the same as having lost every setting.
  const started = old.observed !== null && now.observed !== null;
  const versions = started
    ? (['supervisor', 'image', 'host', 'harness'] as const)
    : (['supervisor', 'harness'] as const);
  const changes = [
    ...(started ? acceptedChanges(old.accepted, now.accepted) : []),
    ...launcherChanges(old, now),
    ...(started ? observedChanges(old, now) : []),
    ...declaredChanges(old.declared, now.declared),
    ...versions.flatMap((view) => walk(view, old[view], now[view])),
  ];
  return changes.sort((a, b) => ORDER.indexOf(a.direction) - ORDER.indexOf(b.direction));
}
