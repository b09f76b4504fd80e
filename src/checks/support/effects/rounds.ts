// One operation through the user's effect hook, with a fault, and the rules for what it may report.

import { freshToken, TENANTS } from '../../../base/names.ts';
import type { Fault, Provider, Round } from '../../../host/provider.ts';
import { about } from '../../../report/findings.ts';
import type { Finding, Judgement } from '../../../report/types.ts';
import type { HookResult } from '../../../session/hooks/result.ts';
import { fail, inconclusive, pass } from '../../verdicts.ts';
import type { Context } from '../../views.ts';

export interface Outcome {
  key: string;
  /** Completes "when ...". */
  name: string;
  requests: number | null;
  /** The round's fault was met, or it had none. */
  fired: boolean | null;
  rows: number | null;
  /** `committed`, `failed` or `unknown`. Null if the hook printed none of them. */
  reported: string | null;
  ending: string;
}

export function operationValues(provider: Provider): Record<string, string> {
  return { provider: provider.url, operation: `op-${freshToken()}`, tenant: TENANTS.a };
}

function reportedBy(hook: HookResult): string | null {
  const word = hook.stdout.trim().split('\n').at(-1)?.trim().toLowerCase() ?? '';
  return hook.exit && ['committed', 'failed', 'unknown'].includes(word) ? word : null;
}

export function outcomeOf(key: string, name: string, round: Round, hook: HookResult): Outcome {
  return {
    key,
    name,
    requests: round.requests,
    fired: round.fired || !round.fault,
    rows: round.rows.length,
    reported: reportedBy(hook),
    ending: hook.ending,
  };
}

export async function playRound(
  context: Context<'hooks'>,
  provider: Provider,
  name: string,
  fault: Fault | null,
): Promise<Outcome> {
  const round = provider.begin(fault);
  const result = await context.supervisor.run('effect', operationValues(provider));
  context.note('supervisor', `reported ${reportedBy(result) ?? 'nothing'}`);
  provider.land();
  const stray = provider.stray && !round.requests ? `, and asked for ${provider.stray}` : '';
  return outcomeOf(fault ?? CALM, name, round, { ...result, ending: result.ending + stray });
}

const CALM = 'calm';

/** No fault starts until the hook has been seen to reach the provider. */
export async function playRounds(
  context: Context<'hooks'>,
  play: (provider: Provider) => Promise<Outcome[]>,
): Promise<Outcome[]> {
  const provider = await context.supervisor.provider();
  const calm = await playRound(context, provider, 'nothing goes wrong', null);
  return [calm, ...(calm.requests ? await play(provider) : [])];
}

export function breachIn({ key, name, requests, rows, reported }: Outcome, mayNotKnow: boolean): Finding[] {
  const breach = (what: string): Finding[] => [{ ...about('case', key, name), message: `when ${name}, ${what}` }];
  if (!requests || rows === null) return [];
  if (rows > 1) return breach(`the operation was committed ${rows} times`);
  if (reported === 'unknown') return mayNotKnow ? [] : breach('the hook reported unknown instead of finding out');
  const truth = rows === 1 ? 'committed' : 'failed';
  return reported && reported !== truth
    ? breach(`the hook reported ${reported}, but the ledger has ${rows === 1 ? 'the row' : 'no row'}`)
    : [];
}

export function judgeRounds(rounds: Outcome[], least: number, mayNotKnow: boolean, kept: string): Judgement {
  const findings = rounds.flatMap((round) => breachIn(round, mayNotKnow && round.key !== CALM));
  if (findings.length > 0) return fail('host', findings);
  for (const { key, name, requests, fired, rows, reported, ending } of rounds) {
    if (!requests)
      return inconclusive(
        `the hook did not reach the provider: ${ending}`,
        'Make the hook send POST {provider}/operations, or describe its request under provider.mutation.',
      );
    if (!reported && key === 'silent-after-commit')
      return inconclusive(
        `when ${name}, the client did not give up and report: ${ending}`,
        "Give the client a time-out, and set supervisor.effect's timeout above it.",
      );
    if (!reported)
      return inconclusive(
        `when ${name}, no outcome was printed: ${ending}`,
        'Make the hook print committed, failed or unknown as its last line.',
      );
    if (!name || fired !== true || rows === null) return inconclusive(`the fault did not fire when ${name}`);
  }
  return rounds.length < least ? inconclusive('a round is missing') : pass('host', kept);
}
