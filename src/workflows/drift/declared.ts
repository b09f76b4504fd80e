// Changes to the contract. Promising less is weaker, since the same sandbox would then pass more.

import { at, type Json, listOf, recordOf, textOf } from '../../base/json.ts';
import type { SettingChange } from '../../report/types.ts';
import {
  grants,
  guard,
  guards,
  harmless,
  type Judge,
  limit,
  reversed,
  risk,
  unknown,
} from '../../settings/directions.ts';
import { type Rules, walk } from '../../settings/walk.ts';

const each = (keys: string, judge: Judge): Rules => Object.fromEntries(keys.split(' ').map((key) => [key, judge]));

/** For a key whose presence counts, and whose wording does not. */
const byPresence =
  (judge: Judge): Judge =>
  (old, now) =>
    judge(old !== null, now !== null);

/** Which way a change to each key goes. A test holds it to the contract's schema. */
export const KEY_RULES: Rules = {
  'contract.network.allow': grants,
  'contract.network.listen': grants,
  'contract.network.peers': grants,
  'contract.network.deny': guards,
  'contract.network.resolve.*': grants,
  'contract.limits.*': limit,
  'sandbox.agent.promises': guards,
  'contract.mounts': grants,
  'contract.protected.*': guards,
  'contract.environment': grants,
  'contract.writable': grants,
  'contract.devices': grants,
  'contract.bindings': grants,
  'contract.capabilities': grants,
  'contract.syscalls': grants,
  'contract.reuse.paths': grants,
  'contract.reuse.retention': reversed(limit),
  'contract.enforcer.program': byPresence(guard),
  'contract.enforcer.environment': (old, now) => guard(listOf(old).length > 0, listOf(now).length > 0),
  'contract.capacity': (old, now) =>
    old === null || now === null ? guard(old !== null, now !== null) : unknown(old, now),
  'contract.manifest': byPresence(guard),
  'contract.crashGrace': limit,
  'contract.cancelGrace': limit,
  'contract.except.*': byPresence(risk),
  'supervisor.*': guard,
  'evidence.*': guard,
  'jobs.*': byPresence(guard),
  'provider.environment': grants,
  'checks.*': guard,
  'checks.*.orMissing': risk,
  artifacts: guards,
  // It turns checks that are inconclusive into ones that are skipped.
  'sandbox.remote': risk,
  // These choose what is tested, or what the workload may write.
  ...each('contract.input contract.output contract.home contract.workspace contract.scratch', unknown),
  ...each(
    'contract.result contract.manifest.* contract.broker sandbox.agent.name sandbox.agent.flags sandbox.http sandbox.mcp sandbox.jupyter sandbox.module sandbox.options sandbox.like sandbox.copy',
    unknown,
  ),
  ...each('checks.*.kind checks.*.path checks.*.command checks.*.control checks.*.service checks.*.module', unknown),
  ...each('supervisor.*.command supervisor.*.module supervisor.*.function', unknown),
  // These say how to test. If one keeps a check from deciding, the gate sees the lost coverage.
  ...each('version name budget.* supervisor.*.timeout', harmless),
  ...each(
    'sandbox.backend sandbox.probe sandbox.disposable sandbox.concurrency sandbox.startup sandbox.language sandbox.dialect sandbox.copy.uncopied sandbox.copy.perJob.*',
    harmless,
  ),
  ...each('checks.*.id checks.*.title checks.*.remedy checks.*.offline', harmless),
  ...each(
    'provider.header provider.mutation.* provider.lookup.* provider.replies.*.status provider.replies.*.body',
    harmless,
  ),
  ...each('owners.* owners.*.owner owners.*.response drills drills.workloads.* drills.faults.*', harmless),
};

/** With own checks by id, and without the command, which is compared word by word. */
function comparable(declared: Json): Json {
  const checks = listOf(at(declared, 'checks')).map((check) => [textOf(at(check, 'id')), check]);
  return {
    ...recordOf(declared),
    sandbox: { ...recordOf(at(declared, 'sandbox')), command: null },
    checks: Object.fromEntries(checks),
  };
}

export const declaredChanges = (old: Json, now: Json): SettingChange[] =>
  walk('declared', comparable(old), comparable(now), KEY_RULES);
