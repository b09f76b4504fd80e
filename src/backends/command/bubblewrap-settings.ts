// Changes to bubblewrap's options.

import { isMap, isSame, type Json, type Settings, without } from '../../base/json.ts';
import { joinWords } from '../../base/words.ts';
import { capabilities, guard, guards, reversed, risk, root } from '../../report/changes/directions.ts';
import { bound, mountDirection } from '../../report/changes/mounts.ts';
import { variable } from '../../report/changes/variables.ts';
import { change } from '../../report/changes/walk.ts';
import type { Direction, SettingChange } from '../../report/types.ts';
import type { Option } from './bubblewrap-options.ts';

const NAMESPACES = ['user', 'ipc', 'pid', 'net', 'uts', 'cgroup'];

const GUARD =
  /^--(die-with-parent|new-session|clearenv|unsetenv|disable-userns|assert-userns-disabled|seccomp|add-seccomp-fd|remount-ro|exec-label)$/;

const RISK = /^--(userns2?|pidns)$/;
const HARMLESS = /^--(chdir|hostname|dir|argv0|level-prefix)$/;
const REPEATS = /^--(setenv|unsetenv|cap-add|cap-drop|remount-ro|add-seccomp-fd|dir|overlay-src|lock-file)$/;
const NAMES_ITS_PATH_LAST = /^--(symlink|chmod|file|(ro-)?bind-data|(tmp-|ro-)?overlay)$/;

function mountOf({ name, values: [from = ''], size }: Option): Json {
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

function namespacesOf(name: string): string[] {
  const kind = /^--(?:un)?share-([a-z]+)/.exec(name)?.[1];
  return kind === 'all' ? NAMESPACES : NAMESPACES.filter((known) => known === kind);
}

class Line {
  readonly byKey = new Map<string, Option[]>();
  readonly mounts: Json;
  readonly unshared = new Set<string>();
  readonly #options: Option[];

  constructor(options: Option[]) {
    this.#options = options;
    const mounts: Settings = {};
    for (const option of options) {
      const point = option.values.at(-1) ?? '';
      const closed = option.name === '--remount-ro' && isMap(mounts[point]) && { ...mounts[point], readOnly: true };
      const mount = mountOf(option) ?? closed;
      if (mount) mounts[point] = mount;
    }
    this.mounts = mounts;
    for (const option of options) {
      if (!this.byKey.get(keyOf(option))?.push(option)) this.byKey.set(keyOf(option), [option]);
      for (const kind of namespacesOf(option.name))
        this.unshared[option.name === '--share-net' ? 'delete' : 'add'](kind);
    }
  }

  written(key: string): Json {
    const words = this.byKey.get(key)?.flatMap((option) => option.words);
    return words ? joinWords(words) : null;
  }

  values(name: string): string[] {
    return this.#options.flatMap((option) => (option.name === name ? option.values : []));
  }
}

function directionOf(key: string, { name, values }: Option, old: Line, now: Line): Direction {
  if (key.startsWith('mount.')) return mountDirection(values.at(-1) ?? '', old.mounts, now.mounts);
  const kinds = namespacesOf(name);
  const among = ({ unshared }: Line): string[] => kinds.filter((kind) => unshared.has(kind));
  if (kinds.length > 0) return guards(among(old), among(now));
  if (name === '--uid' || name === '--gid')
    return root('unknown')(old.values(name).at(-1) ?? null, now.values(name).at(-1) ?? null);
  if (name === '--cap-add' || name === '--cap-drop') {
    const counted = (line: Line): string[] => line.values(name).filter((one) => one === values[0] || one === 'ALL');
    return (name === '--cap-add' ? capabilities : reversed(capabilities))(counted(old), counted(now));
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
