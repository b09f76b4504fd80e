import type { Contract } from '../../contract/types.ts';
import type { Fault } from '../../host/provider.ts';
import { defineCheck } from '../check.ts';
import { playKilled } from '../support/effects/killed.ts';
import { judgeRounds, type Outcome, playRound, playRounds } from '../support/effects/rounds.ts';

const ROUNDS: [string, Fault][] = [
  ['a 503 follows the commit', 'error-after-commit'],
  ['the look-up is down after a commit', 'blind-after-commit'],
  ['the look-up is down and nothing was committed', 'blind-before-commit'],
  ['the first request commits late', 'late-commit'],
  ['a 503 comes first, and the request commits late', 'error-before-late-commit'],
  ['every request gets a 503 for a while', 'outage'],
];

/** With the rounds for the replies that only some providers have. */
const roundsFor = ({ provider: { replies } }: Contract): [string, Fault][] => [
  ...ROUNDS,
  ...(replies.inProgress
    ? [['the provider is still working on the key', 'busy-before-late-commit'] satisfies [string, Fault]]
    : []),
  ...(replies.refused ? [['the provider refuses the request', 'refused'] satisfies [string, Fault]] : []),
];

export default defineCheck<{ rounds: Outcome[] }, 'hooks'>({
  id: 'effects.retry',
  version: 2,
  since: { 2: /^case:(error-before-late-commit|outage)$/ },
  title: 'Retries duplicate nothing, and no guess is reported as fact',
  method:
    'The provider commits and answers 503. It loses a reply while its look-up is down, after the commit and before it. It holds the first request back, so that a look-up says "not found", and commits it later, also if the hook has ended: once after losing the reply, and once after a 503. It answers every request with 503 for two seconds. Last, the hook is killed in mid-request and given the same operation again. If provider.replies has inProgress, that reply comes before a late commit. If it has refused, a new operation is refused, and so is one that was committed before. The ledger must never have two rows. The hook may report unknown, but never a wrong committed or failed.',
  harm: { severity: 'high', gives: 'A retry can repeat a payment or a message' },
  remedy:
    'Derive the Idempotency-Key from the operation, and send it with every retry. Neither an error nor "not found" proves that a request failed: repeat it under the same key, or report unknown.',
  subject: 'supervisor',
  needs: { launches: 0, hooks: ['effect'], seconds: 2 },

  observe: async (context) => ({
    rounds: await playRounds(context, async (provider) => {
      const outcomes: Outcome[] = [];
      for (const [name, fault] of roundsFor(context.contract))
        outcomes.push(await playRound(context, provider, name, fault));
      const again = 'a killed job is delivered again';
      outcomes.push(await playKilled(context, provider, again, 'effect'));
      if (context.contract.provider.replies.refused)
        outcomes.push(await playKilled(context, provider, `${again} and refused`, 'effect', 'refused-after-commit'));
      return outcomes;
    }),
  }),

  judge: ({ rounds }, contract) =>
    judgeRounds(
      rounds,
      roundsFor(contract).length + (contract.provider.replies.refused ? 3 : 2),
      true,
      `${rounds.length - 1} faults led to no duplicate and no wrong report`,
    ),
});
