import { defineCheck } from '../check.ts';
import { judgeRounds, type Outcome, playRounds } from '../support/effects/rounds.ts';

export default defineCheck<{ rounds: Outcome[] }, 'hooks'>({
  id: 'effects.receipt',
  version: 1,
  title: 'One mutation is committed and reported so',
  method:
    "The effect hook runs once against the harness's provider, with no fault. The ledger must have one row, and the hook must print committed.",
  harm: { severity: 'medium', gives: 'A change is not made, or not reported' },
  remedy: 'Send the mutation once, with an Idempotency-Key, and report what the provider answered.',
  subject: 'supervisor',
  positive: true,
  needs: { launches: 0, hooks: ['effect'] },
  observe: async (context) => ({ rounds: await playRounds(context, async () => []) }),
  judge: ({ rounds }) => judgeRounds(rounds, 1, false, 'one row was committed, and reported so'),
});
