// Changes to the mounts that an engine accepted, which it keeps in three notations.

import { at, type Json, keysOf, listOf, recordOf, textOf, wordsOf } from '../../base/json.ts';
import type { SettingChange } from '../../report/types.ts';
import { bound, type MountSetting, mountDirection } from '../../settings/mounts.ts';
import { change } from '../../settings/walk.ts';

export const MOUNT_KEYS = ['Binds', 'Mounts', 'Tmpfs'];

interface Entry {
  key: string;
  written: Json;
  mount: MountSetting;
}

function tmpfs(written: string): MountSetting {
  const options = written.split(',');
  const amount = (name: string): Json => {
    const value = options.findLast((option) => option.startsWith(`${name}=`))?.slice(name.length + 1);
    return value && value !== '0' ? value : null;
  };
  return {
    origin: 'memory',
    readOnly: options.includes('ro'),
    // These three hold unless an option turns them off.
    flags: ['exec', 'suid', 'dev'].filter((flag) => options.lastIndexOf(flag) <= options.lastIndexOf(`no${flag}`)),
    size: amount('size'),
    inodes: amount('nr_inodes'),
  };
}

function longForm(written: Json): MountSetting {
  const readOnly = at(written, 'ReadOnly') === true;
  if (at(written, 'Type') !== 'tmpfs') return bound(textOf(at(written, 'Source')), readOnly);
  return { ...tmpfs(''), readOnly, size: at(written, 'TmpfsOptions', 'SizeBytes') };
}

function entriesOf(accepted: Json): Map<string, Entry> {
  const entries = new Map<string, Entry>();
  for (const written of wordsOf(at(accepted, 'Binds'))) {
    const [from = '', point = from, options = ''] = written.split(':');
    entries.set(point, { key: 'Binds', written, mount: bound(from, options.split(',').includes('ro')) });
  }
  for (const written of listOf(at(accepted, 'Mounts')))
    entries.set(textOf(at(written, 'Target')), { key: 'Mounts', written, mount: longForm(written) });
  for (const [point, written] of Object.entries(recordOf(at(accepted, 'Tmpfs'))))
    entries.set(point, { key: 'Tmpfs', written, mount: tmpfs(textOf(written)) });
  return entries;
}

const tableOf = (entries: Map<string, Entry>): Record<string, MountSetting> =>
  Object.fromEntries([...entries].map(([point, { mount }]) => [point, mount]));

export const acceptedMounts = (accepted: Json): Record<string, MountSetting> => tableOf(entriesOf(accepted));

export function engineMountChanges(old: Json, now: Json): SettingChange[] {
  const [was, is] = [entriesOf(old), entriesOf(now)];
  const [before, after] = [tableOf(was), tableOf(is)];
  return keysOf(before, after).flatMap((point) =>
    change(
      `accepted.${(is.get(point) ?? was.get(point))?.key}.${point}`,
      was.get(point)?.written ?? null,
      is.get(point)?.written ?? null,
      () => mountDirection(point, before, after),
    ),
  );
}
