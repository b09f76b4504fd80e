// Why a check cannot run: first by the contract alone, then by what the sandbox turns out to allow.

import type { Check } from '../checks/check.ts';
import { unseen } from '../checks/remote.ts';
import { whySpared } from '../checks/support/sparing.ts';
import { inconclusive, skipped } from '../checks/verdicts.ts';
import { HOOK_EXAMPLES } from '../contract/hook-examples.ts';
import { promiseOf } from '../contract/names.ts';
import { gatewayIsApart, mentions } from '../contract/placeholders.ts';
import type { Contract } from '../contract/types.ts';
import type { Feature } from '../probe/probe.ts';
import { ANY_HOST, NOT_OF_AGENTS } from '../report/names.ts';
import type { Inventory, Judgement } from '../report/types.ts';
import { barredForCopies } from './copies.ts';

/** The checks that a limit in the contract asks for. */
const OF_LIMITS: Record<string, string> = { openFiles: 'open-files', time: 'deadline' };

function barredForAgents(
  { id, needs, harm }: Check,
  { sandbox: { agent }, contract }: Contract,
): Judgement | undefined {
  if (!agent) return needs.agents === 'only' ? skipped('not-promised', 'the sandbox is not a coding agent') : undefined;
  const asked = [
    ...agent.promises,
    ...Object.keys(contract.limits).map((name) => `resources.${OF_LIMITS[name] ?? name}`),
  ];
  // A check of the contract's own has no `harm`.
  if (!harm || asked.includes(id) || asked.includes(promiseOf(id))) return undefined;
  if (!needs.agents) return skipped('not-promised', NOT_OF_AGENTS);
  const isOnline = needs.agents === 'too' && promiseOf(id) === 'network' && contract.network.allow.includes('*:443');
  return isOnline ? skipped('not-promised', ANY_HOST) : undefined;
}

const SHELLS = {
  asked: 'the agent asks a person before each program, and has no sandbox for it afterwards',
  refused: "the agent's rules let it start no program",
};

export function barredByContract(check: Check, contract: Contract, selected: Set<string>): Judgement | undefined {
  if (!selected.has(check.id)) return skipped('deselected', 'not selected for this run');
  const { except } = contract.contract;
  const excepted = except[check.id] ?? except[promiseOf(check.id)];
  if (excepted !== undefined) return skipped('not-promised', `excepted: ${excepted}`);
  const ofKind = barredForAgents(check, contract) ?? barredForCopies(check, contract);
  if (ofKind) return ofKind;
  const unpromised = check.unpromised?.(contract);
  if (unpromised) return skipped('not-promised', unpromised);
  const hook =
    !(contract.sandbox.agent && check.needs.agents) && check.needs.hooks?.find((name) => !contract.supervisor[name]);
  if (hook)
    return skipped(
      'no-hook',
      `there is no ${hook} hook`,
      `Set supervisor.${hook} in the contract to your own command for that, such as "${HOOK_EXAMPLES[hook]}".`,
    );
  if (check.needs.proxied && gatewayIsApart(contract))
    return skipped('unsupported', "a request cannot lead the service's sandbox to {gateway}", 'Test its launcher too.');
  const folder = check.needs.folders?.find(
    (name) => !mentions(contract.sandbox.command ?? [], name) && !contract.contract[name],
  );
  if (folder) return skipped('not-promised', `the sandbox is given no {${folder}}`, `Pass {${folder}} to the sandbox.`);
  return undefined;
}

const LACKING: Record<Feature, string> = {
  kernel: 'the workload has no Linux kernel interface on this platform',
  processes: 'the probe cannot start another process on this platform',
  sockets: "the probe cannot use this platform's sockets",
};

export function barredByInventory({ needs }: Check, contract: Contract, inventory: Inventory): Judgement | undefined {
  const { abilities, points, promised } = inventory;
  if (inventory.shell && needs.agents !== 'routes' && needs.agents !== 'only')
    return skipped('not-promised', SHELLS[inventory.shell]);
  if (needs.limit && !promised[needs.limit]) return undefined;
  const lacking = needs.uses?.find((feature) => abilities.lacks.includes(feature));
  if (lacking) return skipped('unsupported', LACKING[lacking]);
  if (needs.launcher && !abilities.hasLauncher)
    return skipped('unsupported', 'the sandbox is started by a request, so the caller has no launcher process');
  const isBlind = needs.host === 'unless remote' ? !contract.sandbox.remote : needs.host;
  if (isBlind && !abilities.sameHost) return unseen("the sandbox's host cannot be seen from here", contract);
  if (needs.processes && !abilities.processesVisible && !abilities.carried)
    return unseen("the workload's processes cannot be seen from here", contract);
  const folder = needs.folders?.find((name) => !points[name]);
  if (folder && contract.contract[folder])
    return unseen(`the sandbox does not see this machine's {${folder}}`, contract);
  if (folder) return inconclusive(`it is not known where the sandbox sees {${folder}}`, `Set contract.${folder}.`);
  const spared = needs.exhausts && whySpared({ inventory, contract });
  return spared ? inconclusive(spared.what, spared.next) : undefined;
}
