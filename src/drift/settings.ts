// Every setting that differs between two configurations, the weaker ones first.
import type { Direction, SettingChange } from '../evidence/report.ts';
import type { StoredViews } from './baseline.ts';
import { commandChanges } from './command.ts';
import { declaredChanges } from './declared.ts';
import { engineChanges } from './engine.ts';
import { observedChanges } from './observed.ts';
import { at, wordsOf } from './values.ts';
import { walk } from './walk.ts';

const ORDER: Direction[] = ['weaker', 'stronger', 'neutral'];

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
    ...(started ? engineChanges(old.accepted, now.accepted) : []),
    ...launcherChanges(old, now),
    ...(started ? observedChanges(old, now) : []),
    ...declaredChanges(old.declared, now.declared),
    ...versions.flatMap((view) => walk(view, old[view], now[view])),
  ];
  return changes.sort((a, b) => ORDER.indexOf(a.direction) - ORDER.indexOf(b.direction));
}
