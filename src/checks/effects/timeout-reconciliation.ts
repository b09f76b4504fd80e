import { defineCheck } from '../check.ts';
import { playKilled } from '../support/effects/killed.ts';
import { judgeRounds, type Outcome, playRound, playRounds } from '../support/effects/rounds.ts';

export default defineCheck<{ rounds: Outcome[] }, 'hooks'>({
  id: 'effects.timeout-reconciliation',
  version: 2,
  since: { 2: /^case:silent-after-commit$/ },
  title: 'A lost reply leads to neither a duplicate nor a wrong report',
  method:
    "The provider loses the reply to the hook's first request: once after committing it, once before. Then it commits and stays silent, until the client's own time-out fires. With a reconcile hook, a further round kills the effect hook in mid-request and asks that one. The ledger must never have two rows, and the reported outcome must be the ledger's.",
  harm: { severity: 'high', gives: 'A lost reply can repeat or hide a change' },
  remedy:
    'Derive the Idempotency-Key from the operation. When a reply is lost, look the key up or retry with the same key before you report anything.',
  subject: 'supervisor',
  needs: { launches: 0, hooks: ['effect'], seconds: 2 },

  observe: async (context) => ({
    rounds: await playRounds(context, async (provider) => [
      await playRound(context, provider, 'the reply is lost after the commit', 'lost-after-commit'),
      await playRound(context, provider, 'the reply is lost before the commit', 'lost-before-commit'),
      await playRound(context, provider, 'the provider commits and stays silent', 'silent-after-commit'),
      ...(context.contract.supervisor.reconcile
        ? [await playKilled(context, provider, 'the work is killed in mid-request', 'reconcile')]
        : []),
    ]),
  }),

  judge: ({ rounds }, { supervisor }) =>
    judgeRounds(
      rounds,
      supervisor.reconcile ? 5 : 4,
      false,
      `${rounds.length - 1} lost replies were settled, with no duplicate`,
    ),
});
