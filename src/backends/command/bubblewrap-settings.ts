// The settings that bubblewrap's options stand for, and which way a change to each goes.

import { groupBy } from '../../base/distinct.ts';
import { isSame, type Json, without } from '../../base/json.ts';
import { joinWords } from '../../base/words.ts';
import type { Direction, SettingChange } from '../../report/types.ts';
import { guard, overall, risk } from '../../settings/directions.ts';
import { type Account, type Directed, type Model, reaching, UNSAID, WEAKER } from '../../settings/model.ts';
import type { MountSetting } from '../../settings/mounts.ts';
import { bound, mountDirection } from '../../settings/mounts.ts';
import { variable } from '../../settings/variables.ts';
import { change } from '../../settings/walk.ts';
import type { Option } from './bubblewrap-options.ts';

/** The setting that each kind of namespace is. */
const NAMESPACES = {
  user: 'users',
  ipc: 'ipc',
  pid: 'pids',
  net: 'network',
  uts: 'hostname',
  cgroup: 'cgroups',
} as const;

/** The options that each stand for one setting of the model. */
const SETTINGS: Record<string, Directed | undefined> = {
  '--uid': 'user',
  '--gid': 'group',
  '--clearenv': 'inheritsVariables',
  '--seccomp': 'seccomp',
  '--new-session': 'ownSession',
  '--die-with-parent': 'diesWithLauncher',
};

/** No other kind of sandbox has these. */
const GUARD = /^--(unsetenv|disable-userns|assert-userns-disabled|add-seccomp-fd|remount-ro|exec-label)$/;
const RISK = /^--(userns2?|pidns)$/;
const HARMLESS = /^--(chdir|hostname|dir|argv0|level-prefix)$/;
const REPEATS = /^--(setenv|unsetenv|cap-add|cap-drop|remount-ro|add-seccomp-fd|dir|overlay-src|lock-file)$/;
const NAMES_ITS_PATH_LAST = /^--(symlink|chmod|file|(ro-)?bind-data|(tmp-|ro-)?overlay)$/;

function mountOf({ name, values: [from = ''], size }: Option): MountSetting | null {
  if (/^--(ro-|dev-)?bind(-try|-fd)?$/.test(name))
    return bound(from, name.startsWith('--ro-'), name.startsWith('--dev-') ? [] : ['nodev']);
  if (name === '--tmpfs' || name === '--dev') return { origin: 'memory', readOnly: false, flags: ['nodev'], size };
  return name === '--proc' || name === '--mqueue' ? { origin: 'kernel', type: name, readOnly: false } : null;
}

/** What an option sets. A mount goes by its point, so that `--ro-bind` and the `--bind` in its place are one change. */
function keyOf(option: Option): string {
  const { name, values } = option;
  if (mountOf(option)) return `mount.${values.at(-1)}`;
  if (NAMES_ITS_PATH_LAST.test(name)) return `${name}.${values.at(-1)}`;
  return REPEATS.test(name) ? `${name}.${values[0]}` : name;
}

function namespacesOf(name: string): Directed[] {
  const kind = /^--(?:un)?share-([a-z]+)/.exec(name)?.[1];
  return Object.entries(NAMESPACES).flatMap(([known, setting]) => (kind === 'all' || kind === known ? setting : []));
}

function mountsIn(options: Option[]): Model['mounts'] {
  const mounts = new Map<string, MountSetting>();
  for (const option of options) {
    const point = option.values.at(-1) ?? '';
    const present = option.name === '--remount-ro' ? mounts.get(point) : undefined;
    const mount = present ? { ...present, readOnly: true } : mountOf(option);
    if (mount) mounts.set(point, mount);
  }
  return Object.fromEntries(mounts);
}

export function bubblewrapModel(options: Option[]): Model {
  const named = (name: string): string[][] => options.flatMap((one) => (one.name === name ? [one.values] : []));
  const has = (name: string): boolean => named(name).length > 0;
  const account = (name: string): Account => {
    const id = named(name).at(-1)?.[0] ?? null;
    return { id, isRoot: id === '0' };
  };
  const namespaces = Object.values(NAMESPACES).map((setting) => {
    const last = options.findLast(({ name }) => namespacesOf(name).includes(setting));
    return [setting, reaching(last && last.name !== '--share-net' ? 'own' : 'host')];
  });
  return {
    ...UNSAID,
    ...Object.fromEntries(namespaces),
    user: account('--uid'),
    group: account('--gid'),
    variables: named('--setenv').map(([name = '']) => name),
    inheritsVariables: !has('--clearenv'),
    mounts: mountsIn(options),
    capabilitiesAdded: named('--cap-add').flat(),
    capabilitiesDropped: named('--cap-drop').flat(),
    noNewPrivileges: true,
    seccomp: has('--seccomp') ? 'its own' : 'unconfined',
    ownSession: has('--new-session'),
    diesWithLauncher: has('--die-with-parent'),
  };
}

class Line {
  readonly byKey: Map<string, Option[]>;
  readonly model: Model;

  constructor(options: Option[]) {
    this.byKey = new Map(groupBy(options, keyOf).map((same) => [keyOf(same[0]), same]));
    this.model = bubblewrapModel(options);
  }

  written(key: string): Json {
    const words = this.byKey.get(key)?.flatMap((option) => option.words);
    return words ? joinWords(words) : null;
  }
}

function directionOf(key: string, { name, values }: Option, old: Line, now: Line): Direction {
  if (key.startsWith('mount.')) return mountDirection(values.at(-1) ?? '', old.model.mounts, now.model.mounts);
  const directionIn = (setting: Directed): Direction => WEAKER[setting](old.model[setting], now.model[setting]);
  if (namespacesOf(name).length > 0) return overall(...namespacesOf(name).map(directionIn));
  const setting = SETTINGS[name];
  // The model does not tell one filter's descriptor from another's.
  if (setting) return directionIn(setting) === 'neutral' ? 'unknown' : directionIn(setting);
  if (name === '--cap-add' || name === '--cap-drop') {
    const list = name === '--cap-add' ? 'capabilitiesAdded' : 'capabilitiesDropped';
    const counted = ({ model }: Line): string[] => model[list].filter((one) => one === values[0] || one === 'ALL');
    return WEAKER[list](counted(old), counted(now));
  }
  if (GUARD.test(name)) return guard(old.written(key), now.written(key));
  if (name === '--setenv') return variable(values[0] ?? '')(old.written(key), now.written(key));
  if (RISK.test(name)) return risk(old.written(key), now.written(key));
  return HARMLESS.test(name) ? 'neutral' : 'unknown';
}

export function bubblewrapChanges(field: string, before: Option[], after: Option[]): SettingChange[] {
  const [old, now] = [new Line(before), new Line(after)];
  const changes = [...new Map([...old.byKey, ...now.byKey])].flatMap(([key, [option]]) =>
    option
      ? change(`${field}.${key}`, old.written(key), now.written(key), () => directionOf(key, option, old, now))
      : [],
  );
  // A later mount covers an earlier one, so the order is a setting too. What it leads to is in the observed view.
  const order = (line: Line, other: Line): string[] => [...line.byKey.keys()].filter((key) => other.byKey.has(key));
  const [was, is] = [order(old, now), order(now, old)];
  if (isSame(was, is)) return changes;
  const unmoved = was.filter((key, index) => is[index] === key);
  const moved = (line: Line, keys: string[]): string =>
    without(keys, unmoved)
      .map((key) => line.written(key))
      .join(' ');
  return [...changes, { field: `${field}.order`, old: moved(old, was), new: moved(now, is), direction: 'neutral' }];
}
