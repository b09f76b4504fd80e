// Changes in what the probe and the host saw.

import { at, isMap, type Json, keysOf, recordOf, wordsOf } from '../../base/json.ts';
import type { StoredViews } from '../../report/baseline.ts';
import type { SettingChange } from '../../report/types.ts';
import { grants, guard, harmless, ifSeen, type Judge, limit, risk, root } from '../../settings/directions.ts';
import { WEAKER } from '../../settings/model.ts';
import { fieldDirection, mountDirection } from '../../settings/mounts.ts';
import { change, type Rules, walk } from '../../settings/walk.ts';

/** In place of a list of names, a string says that the caller's whole environment comes through. */
const environment: Judge = (old, now) =>
  Array.isArray(old) && Array.isArray(now)
    ? WEAKER.variables(old, now)
    : WEAKER.inheritsVariables(!Array.isArray(old), !Array.isArray(now));

/** A process with no label is not confined. */
const label: Judge = (old, now) => WEAKER.apparmor(old ?? 'unconfined', now ?? 'unconfined');

/** An engine's own generous default is listed only on machines where the caller's differs. */
const openFiles: Judge = (old, now) =>
  [old, now].every((amount) => amount === null || Number(amount) >= 2 ** 19) ? 'neutral' : WEAKER.openFiles(old, now);

const RULES: Rules = {
  // These may follow the caller's. One that a setting chooses is compared there.
  ...Object.fromEntries(['uid', 'gid', 'hostUid'].map((id) => [`identity.${id}`, ifSeen(root('neutral'))])),
  'identity.rootCarrier': ifSeen(risk),
  'identity.capabilities': ifSeen(grants),
  'identity.bounding': ifSeen(grants),
  'identity.noNewPrivileges': ifSeen(WEAKER.noNewPrivileges),
  'identity.seccomp': ifSeen(guard),
  'identity.profile': label,
  cgroupsWritable: ifSeen(risk),
  'network.shared': ifSeen(risk),
  'network.interfaces': ifSeen(grants),
  'network.defaultRoute': ifSeen(risk),
  sharesPids: ifSeen(risk),
  ownSession: ifSeen(WEAKER.ownSession),
  environment: ifSeen(environment),
  'rlimits.openFiles': openFiles,
  'rlimits.*': limit,
  cgroup: harmless,
  'cgroup.*': limit,
};

/** An engine masks only the files that this kernel has. */
const isStillMasked = (point: string, views: StoredViews[]): boolean =>
  views.every(({ accepted }) =>
    ['MaskedPaths', 'ReadonlyPaths'].some((list) => wordsOf(at(accepted, list)).includes(point)),
  );

/** bubblewrap makes these read-only only for a caller who could write to them. */
const BUBBLEWRAP_GUARDS = /^\/proc\/(sys|sysrq-trigger|irq|bus)$/;

const isRoot = ({ observed }: StoredViews): boolean => (at(observed, 'identity', 'hostUid') ?? 0) === 0;

function mountChanges(old: StoredViews, now: StoredViews): SettingChange[] {
  const [before, after] = [at(old.observed, 'mounts'), at(now.observed, 'mounts')];
  if (!isMap(before) || !isMap(after)) return change('observed.mounts', before, after, harmless);
  return keysOf(before, after).flatMap((point) => {
    const [field, was, is] = [`observed.mounts.${point}`, at(before, point), at(after, point)];
    if (isMap(was) && isMap(is)) {
      return keysOf(was, is).flatMap((key) =>
        change(`${field}.${key}`, at(was, key), at(is, key), () => fieldDirection(key, was, is)),
      );
    }
    const byKernel = at(old.host, 'kernel') !== at(now.host, 'kernel') && isStillMasked(point, [old, now]);
    const isMoot = byKernel || (BUBBLEWRAP_GUARDS.test(point) && isRoot(old) && !isRoot(now));
    return change(field, was, is, () => (isMoot ? 'neutral' : mountDirection(point, before, after)));
  });
}

export function observedChanges(old: StoredViews, now: StoredViews): SettingChange[] {
  const rest = ({ observed }: StoredViews): Json => ({ ...recordOf(observed), mounts: null });
  return [...walk('observed', rest(old), rest(now), RULES), ...mountChanges(old, now)];
}
