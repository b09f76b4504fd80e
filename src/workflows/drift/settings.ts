// Every setting that differs between two configurations, the worst first.

import { commandChanges } from '../../backends/command/settings.ts';
import { SETTINGS_READERS } from '../../backends/index.ts';
import { at, isSame, type Json, keysOf, recordOf, without, wordsOf } from '../../base/json.ts';
import type { StoredViews } from '../../report/baseline.ts';
import { DIRECTIONS } from '../../report/names.ts';
import type { SettingChange } from '../../report/types.ts';
import { onlyShown, type Rules, walk } from '../../settings/walk.ts';
import { declaredChanges } from './declared.ts';
import { observedChanges } from './observed.ts';
import { isUnrecorded } from './unrecorded.ts';

/** What a wrapper's or a service's view holds when no container was found behind it. */
const WITHOUT_CONTAINER = ['command', 'origin', 'service'];

const hasContainer = (accepted: Json): boolean => without(keysOf(accepted), WITHOUT_CONTAINER).length > 0;

export function acceptedChanges(old: Json, now: Json): SettingChange[] {
  const rules = Object.assign({}, ...SETTINGS_READERS.map((reader) => reader.rules));
  const comparable = (view: Json, other: Json): Json =>
    SETTINGS_READERS.reduce<Json>((shaped, reader) => reader.comparable?.(shaped, other) ?? shaped, {
      ...recordOf(view),
      command: null,
    });
  const changes = [
    ...walk('accepted', comparable(old, now), comparable(now, old), rules),
    ...SETTINGS_READERS.flatMap((reader) => reader.changes?.(old, now) ?? []),
  ];
  if (hasContainer(old) === hasContainer(now)) return changes;
  // Where only one side is a container, what the other lacks says nothing about it.
  return changes.flatMap((one) => (one.field.startsWith('accepted.service') ? one : onlyShown([one])));
}

/** A plain command's words are in both views, and are compared once. */
function launcherChanges(old: StoredViews, now: StoredViews): SettingChange[] {
  const isPlain = at(old.accepted, 'command') !== null && at(now.accepted, 'command') !== null;
  const keys = isPlain ? ['accepted', 'command'] : ['declared', 'sandbox', 'command'];
  const [field, before, after] = [keys.join('.'), wordsOf(at(old, ...keys)), wordsOf(at(now, ...keys))];
  const changes = commandChanges(field, before, after);
  const isReported = changes.length > 0 && hasContainer(old.accepted) && hasContainer(now.accepted);
  const [unreported] = isReported
    ? SETTINGS_READERS.flatMap((reader) => {
        const [was, is] = [reader.unreported?.(before), reader.unreported?.(after)];
        return was && is ? [walk(field, was, is, reader.rules)] : [];
      })
    : [];
  if (!unreported) return changes;
  return [...unreported, ...changes.flatMap((one) => (one.direction === 'unknown' ? onlyShown([one]) : one))];
}

/** What is newly listed has not changed. */
const DIGESTS: Rules = { '*': (old) => (old === null ? 'neutral' : 'unknown') };

/** The reference sandbox's programs, and the supervisors that are used from where the package is installed. */
const OUR_FILE = /^supervisor\.(\{here\}\/\.\.\/\.\.\/dist\/fixtures|.*\/node_modules\/sandproof\/(dist|fixtures))\//;

export function settingChanges(old: StoredViews, now: StoredViews): SettingChange[] {
  // A sandbox that did not start has shown nothing, which is not the same as having lost every setting.
  const started = old.observed !== null && now.observed !== null;
  const versions = started ? (['image', 'host', 'harness'] as const) : (['harness'] as const);
  const changes = [
    ...(started ? acceptedChanges(old.accepted, now.accepted) : []),
    ...launcherChanges(old, now),
    ...(started ? observedChanges(old, now) : []),
    ...declaredChanges(old.declared, now.declared),
    ...(['supervisor', 'evidence'] as const).flatMap((view) => walk(view, old[view] ?? {}, now[view] ?? {}, DIGESTS)),
    ...versions.flatMap((view) => onlyShown(walk(view, old[view], now[view]))),
  ];
  const isUpgraded = !isSame(old.harness, now.harness);
  return changes
    .flatMap((one) =>
      isUnrecorded(one, old, now) || (isUpgraded && OUR_FILE.test(one.field)) ? onlyShown([one]) : one,
    )
    .sort((a, b) => DIRECTIONS.indexOf(a.direction) - DIRECTIONS.indexOf(b.direction));
}
