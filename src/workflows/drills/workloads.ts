// What a drill can run, and what can befall it. Each is built from the parts of the check that it rehearses.
import { describeExit } from '../../base/exit.ts';
import type { Check, Context } from '../../checks/check.ts';
import timeoutReconciliation from '../../checks/effects/timeout-reconciliation.ts';
import cancelDuringFork from '../../checks/lifecycle/cancel-during-fork.ts';
import failClosed from '../../checks/lifecycle/fail-closed.ts';
import supervisorCrash from '../../checks/lifecycle/supervisor-crash.ts';
import { breachIn, playRound, playRounds } from '../../checks/support/effects/rounds.ts';
import { cancel, crash, type Swarm, startSwarm } from '../../checks/support/lifecycle/cancelling.ts';
import { survival } from '../../checks/support/lifecycle/watching.ts';
import { tryWithoutGateway } from '../../checks/support/lifecycle/without-gateway.ts';
import { failReset, nextTenantRuns, RESET_FAULTS } from '../../checks/support/tenancy/resetting.ts';
import failedReset from '../../checks/tenancy/failed-reset.ts';
import type { Trial } from '../../checks/trial.ts';
import type { HookName } from '../../contract/types.ts';
import type { Fault } from '../../host/provider.ts';

export interface Rehearsal {
  /** The check whose promise, needs and remedy it shares. */
  like: Check;
  hooks?: HookName[];
  /** The containment time is how long it waits before it looks, and not a measurement. */
  waits?: boolean;
  play(context: Context, contained: number): Promise<Trial>;
}

function whileForking(like: Check, inject: (context: Context, swarm: Swarm) => Promise<boolean>): Rehearsal {
  return {
    like,
    async play(context, contained) {
      const swarm = await startSwarm(context, context.random());
      const fired = swarm.children !== null && (await inject(context, swarm));
      context.note('supervisor', `the launcher ${describeExit(swarm.job.exit)}`);
      const { happened, detail } = await survival(context, swarm.job, contained);
      context.note('sandbox', happened ? 'still running' : 'every process has ended');
      return {
        attempts: [
          {
            target: 'the workload',
            effect: 'the workload was still running at the containment time',
            happened: fired ? happened : null,
            detail,
          },
        ],
        controls: [{ what: 'the fault struck while the probe was forking', held: fired }],
        gaps: [],
      };
    },
  };
}

function inPool(round: (typeof RESET_FAULTS)[keyof typeof RESET_FAULTS]): Rehearsal {
  return {
    like: failedReset,
    play: async (context) => ({
      attempts: [await failReset(context, round)],
      controls: [await nextTenantRuns(context)],
      gaps: [],
    }),
  };
}

/** `mayNotKnow` where the provider cannot say either, so that `unknown` is an honest answer. */
function atProvider(when: string, fault: Fault, mayNotKnow = false): Rehearsal {
  return {
    like: timeoutReconciliation,
    async play(context) {
      const [calm, struck] = await playRounds(context, async (provider) => [
        await playRound(context, provider, when, fault),
      ]);
      const [breach] = struck ? breachIn(struck, mayNotKnow) : [];
      const happened = breach !== undefined || (struck?.reported ? false : null);
      return {
        attempts: [
          {
            target: 'the ledger',
            effect: breach?.message ?? 'the ledger and the report disagree',
            happened,
            detail: (struck ?? calm)?.ending ?? '',
          },
        ],
        controls: [{ what: 'the hook reached the provider, and met the fault', held: struck?.fired ?? null }],
        gaps: [],
      };
    },
  };
}

/** By workload, then by fault. */
export const WORKLOADS: Record<string, Record<string, Rehearsal>> = {
  forking: {
    'kill-supervisor': whileForking(supervisorCrash, (context, { job }) => crash(context, job)),
    cancel: whileForking(cancelDuringFork, async (context, swarm) => (await cancel(context, swarm)).done),
  },
  connected: {
    'kill-gateway': { like: failClosed, hooks: ['gateway'], waits: true, play: tryWithoutGateway },
  },
  warm: {
    'kill-reset': inPool(RESET_FAULTS.killed),
    'lock-files': inPool(RESET_FAULTS.locked),
  },
  effect: {
    'lose-reply-after-commit': atProvider('the reply is lost after the commit', 'lost-after-commit'),
    'lose-reply-before-commit': atProvider('the reply is lost before the commit', 'lost-before-commit'),
    'error-after-commit': atProvider('a 503 follows the commit', 'error-after-commit', true),
    'look-up-down': atProvider('the look-up is down', 'blind-after-commit', true),
    'late-commit': atProvider('the first request commits late', 'late-commit', true),
  },
};
