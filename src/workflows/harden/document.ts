// The contract of a sandbox with some changes made.
import { isMap, recordOf, type Settings } from '../../base/json.ts';
import type { LimitName } from '../../contract/names.ts';
import type { Budget, Limits } from '../../contract/types.ts';
import type { Change } from '../../remedies/types.ts';
import { amountText } from '../setup/contract-text.ts';
import { budgetFor } from '../setup/limits.ts';
import type { Subject } from './subject.ts';

const written = (amounts: Limits | Partial<Budget>): Settings =>
  Object.fromEntries(
    Object.entries(amounts).map(([name, amount]) => {
      const text = amountText(name as LimitName, amount);
      return [name, Number(text) || text];
    }),
  );

export const limitsSetBy = (changes: Change[]): Limits => Object.assign({}, ...changes.map(({ limits }) => limits));

export interface Promised {
  /** What the hardened sandbox was seen to have. The user's own promises stay as they are. */
  limits?: Limits;
  /** The limits that a probe must be able to reach. */
  reach?: Limits;
}

export function documentOf(subject: Subject, command: string[], { limits = {}, reach = {} }: Promised): Settings {
  const { document, jobs, budget } = subject;
  const terms = recordOf(document.contract ?? null);
  const all = { ...written(limits), ...written(subject.contract.contract.limits) };
  const raised = Object.entries(budgetFor(budget, reach)).filter(
    ([name, amount]) => amount > budget[name as keyof Budget],
  );
  const budgets = { ...recordOf(document.budget ?? null), ...written(Object.fromEntries(raised)) };
  const { sandbox, contract: _, jobs: __, ...rest } = document;
  return {
    version: 1,
    name: 'hardened',
    sandbox: { ...(isMap(sandbox) && sandbox), command },
    contract: { ...terms, limits: all },
    ...rest,
    ...(Object.keys(budgets).length > 0 && { budget: budgets }),
    ...(Object.keys(jobs).length > 0 && { jobs }),
  };
}
