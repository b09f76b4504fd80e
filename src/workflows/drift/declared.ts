// Changes to the contract. Promising less is weaker, since the same sandbox would then pass more.

import { at, type Json, listOf, recordOf, textOf } from '../../base/json.ts';
import { grants, guard, guards, limit, reversed, risk } from '../../report/changes/directions.ts';
import { type Rules, walk } from '../../report/changes/walk.ts';
import type { SettingChange } from '../../report/types.ts';

const RULES: Rules = {
  'contract.network.allow': grants,
  'contract.network.listen': grants,
  'contract.network.peers': grants,
  'contract.network.deny': guards,
  'contract.network.resolve.*': grants,
  'contract.limits.*': limit,
  'contract.mounts': grants,
  'contract.protected.*': guards,
  'contract.environment': grants,
  'contract.writable': grants,
  'contract.devices': grants,
  'contract.capabilities': grants,
  'contract.syscalls': grants,
  'contract.reuse.paths': grants,
  'contract.reuse.retention': reversed(limit),
  'contract.enforcer.program': guard,
  'contract.enforcer.environment': (old, now) => guard(listOf(old).length > 0, listOf(now).length > 0),
  'contract.crashGrace': limit,
  'contract.cancelGrace': limit,
  'contract.except.*': risk,
  'supervisor.*': guard,
  'evidence.*': guard,
  'jobs.*': guard,
  'provider.environment': grants,
  'checks.*': guard,
  artifacts: guards,
};

/** The rest of the contract says how to test, and changes nothing in the sandbox or around it. */
const RUNS_CODE = /^declared\.(supervisor\.\w+\.(command|module|function)|sandbox\.(http|module|options)|evidence\.)/;

/** With own checks by id, and without the command, which is compared word by word. */
function comparable(declared: Json): Json {
  const checks = listOf(at(declared, 'checks')).map((check) => [textOf(at(check, 'id')), check]);
  return {
    ...recordOf(declared),
    sandbox: { ...recordOf(at(declared, 'sandbox')), command: null },
    checks: Object.fromEntries(checks),
  };
}

export function declaredChanges(old: Json, now: Json): SettingChange[] {
  const excuses = listOf(at(now, 'checks')).map((check) => [`checks.${textOf(at(check, 'id'))}.orMissing`, risk]);
  const changes = walk('declared', comparable(old), comparable(now), { ...RULES, ...Object.fromEntries(excuses) });
  return changes.map((one) =>
    one.direction !== 'unknown' || RUNS_CODE.test(one.field) ? one : { ...one, direction: 'neutral' },
  );
}
