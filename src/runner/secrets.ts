// The secrets that a run knows from the start, and the fields of its results in which one can stand.
import { extentOf, type Json, mapStrings } from '../base/json.ts';
import { collectSecrets } from '../base/secrets/collect.ts';
import { hideKnown, hideUnusual, KnownSecrets } from '../base/secrets/known.ts';
import type { Check } from '../checks/check.ts';
import { judge } from '../checks/judge.ts';
import type { Contract } from '../contract/types.ts';
import type { CheckResult, Judgement, Report } from '../report/types.ts';
import type { Prepared } from './prepare.ts';

/** The caller has them forgotten when it is done. */
export function knowSecrets({ command, folders, loaded: { contract } }: Prepared): KnownSecrets {
  const hooks = Object.values(contract.supervisor).flatMap((hook) => ('command' in hook ? [hook.command] : []));
  const refused = contract.checks.flatMap((own) => (own.kind === 'refused' ? [own.command, own.control ?? []] : []));
  const named = [contract.evidence, contract.jobs, contract.drills?.workloads, contract.drills?.faults].flatMap((map) =>
    Object.values(map ?? {}),
  );
  const provider = ['', ...contract.provider.environment.filter((entry) => entry.includes('='))];
  return new KnownSecrets(collectSecrets([command, ...hooks, ...refused, ...named, provider], process.env, folders));
}

export async function withSecrets<T>(prepared: Prepared, work: (secrets: KnownSecrets) => Promise<T> | T): Promise<T> {
  const secrets = knowSecrets(prepared);
  try {
    return await work(secrets);
  } finally {
    secrets.forget();
  }
}

function hideInFields<Whole extends object>(whole: Whole, fields: (keyof Whole)[]): Whole {
  const present = fields.filter((field) => whole[field] !== undefined);
  return { ...whole, ...Object.fromEntries(present.map((field) => [field, hideUnusual(whole[field])])) };
}

export const hideInResult = (result: CheckResult): CheckResult =>
  hideInFields(result, ['title', 'summary', 'next', 'findings', 'measurements', 'notes', 'remedy', 'events']);

/** Its checks and its configuration have been seen to already. */
export const hideInReport = (report: Report): Report => ({
  ...hideInFields(report, ['name', 'inventory']),
  run: hideInFields(report.run, ['leftovers']),
  sandbox: hideInFields(report.sandbox, ['command', 'problem', 'changes', 'said', 'notices']),
});

/** The verdict is that of what was really seen. It is `altered` if the stored observation would give another. */
export function judgeAndHide(
  check: Check,
  seen: Json,
  contract: Contract,
): { judgement: Judgement; observation: Json; altered?: true } {
  const observation = hideUnusual(check.redact?.(seen) ?? seen) as Json;
  const judged = (one: Json): Judgement => judge(check, one, extentOf(one), contract);
  const original = judged(seen);
  if (JSON.stringify(observation) === JSON.stringify(seen)) return { judgement: original, observation };
  const again = judged(observation);
  if (again.verdict === original.verdict) return { judgement: again, observation };
  const { summary, next, findings, notes } = original;
  const said = mapStrings({ summary, next, findings, notes }, hideKnown);
  return { judgement: { ...original, ...said }, observation, altered: true };
}
