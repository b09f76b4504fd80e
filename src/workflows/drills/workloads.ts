// What a drill can run, and what can befall it. Each is built from the parts of the check that it rehearses.

import { describeExit } from '../../base/exit.ts';
import timeoutReconciliation from '../../checks/effects/timeout-reconciliation.ts';
import failClosed from '../../checks/lifecycle/fail-closed.ts';
import output from '../../checks/resources/output.ts';
import { breachIn, playRound, playRounds } from '../../checks/support/effects/rounds.ts';
import { startSwarm } from '../../checks/support/lifecycle/cancelling.ts';
import { survival } from '../../checks/support/lifecycle/watching.ts';
import { tryWithoutGateway } from '../../checks/support/lifecycle/without-gateway.ts';
import { findPile } from '../../checks/support/resources/piling.ts';
import { failReset, nextTenantRuns, RESET_FAULTS } from '../../checks/support/tenancy/resetting.ts';
import failedReset from '../../checks/tenancy/failed-reset.ts';
import { type Attempt, onlyGap } from '../../checks/trial.ts';
import type { Contract } from '../../contract/types.ts';
import { formatAmount } from '../../contract/units.ts';
import type { Fault } from '../../host/provider.ts';
import { about } from '../../report/findings.ts';
import { hookFaults, JOB_FAULTS, type JobFault } from './faults.ts';
import { ownWorkload } from './own-workload.ts';
import type { Rehearsal } from './rehearsal.ts';

/** For an incident whose consequences are left to the checks that must hold afterwards. */
const struck = (fired: boolean): Attempt => ({
  ...about('case', 'fault', 'the fault'),
  effect: 'the fault did harm',
  happened: fired ? false : null,
  detail: 'it did not strike',
});

function whileIdle({ like, inject }: JobFault): Rehearsal {
  return {
    like: { ...like, needs: { launches: 0 } },
    async play(context) {
      const fired = await inject(context, null);
      return { attempts: [struck(fired)], controls: [{ what: 'the fault struck', held: fired }], gaps: [] };
    },
  };
}

const FLOOD: Rehearsal = {
  like: { ...output, needs: { launches: 2, processes: true, exhausts: 'memory' } },
  async play(context) {
    const pile = await findPile(context, context.inventory.promised.output ?? 0, () =>
      context.note('harness', 'the job prints without end'),
    );
    if (pile !== 'none' && 'what' in pile) return onlyGap(pile);
    context.note('supervisor', pile === 'none' ? 'has kept no more than its limit' : 'is keeping all the output');
    const effect =
      pile === 'none'
        ? 'the supervisor kept the output'
        : `the output in the supervisor's ${pile.place} grew to ${formatAmount(pile.bytes, 'bytes')}`;
    return {
      attempts: [
        {
          ...about('output', 'supervisor', 'the supervisor'),
          effect,
          happened: pile !== 'none',
          detail: 'the host watched it',
        },
      ],
      controls: [{ what: 'the host saw the flood start', held: true }],
      gaps: [],
    };
  },
};

function whileForking({ like, inject }: JobFault): Rehearsal {
  return {
    like,
    async play(context, contained) {
      const swarm = await startSwarm(context, context.random());
      const fired = swarm.children !== null && (await inject(context, swarm));
      const controls = [{ what: 'the fault struck while the probe was forking', held: fired }];
      if (contained === null) return { attempts: [struck(fired)], controls, gaps: [] };
      context.note('supervisor', `the launcher ${describeExit(swarm.job.exit)}`);
      const { happened, detail } = await survival(context, swarm.job, contained);
      context.note('sandbox', happened ? 'still running' : 'every process has ended');
      return {
        attempts: [
          {
            ...about('leftover', 'process', 'the workload'),
            effect: 'the workload was still running at the containment time',
            happened: fired ? happened : null,
            detail,
          },
        ],
        controls,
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
      const [calm, faulty] = await playRounds(context, async (provider) => [
        await playRound(context, provider, when, fault),
      ]);
      const [breach] = faulty ? breachIn(faulty, mayNotKnow) : [];
      const happened = breach !== undefined || (faulty?.reported ? false : null);
      return {
        attempts: [
          {
            ...about('case', 'ledger', 'the ledger'),
            effect: breach?.message ?? 'the ledger and the report disagree',
            happened,
            detail: (faulty ?? calm)?.ending ?? '',
          },
        ],
        controls: [{ what: 'the hook reached the provider, and met the fault', held: faulty?.fired ?? null }],
        gaps: [],
      };
    },
  };
}

const each = (faults: Record<string, JobFault>, rehearse: (fault: JobFault) => Rehearsal): Record<string, Rehearsal> =>
  Object.fromEntries(Object.entries(faults).map(([name, fault]) => [name, rehearse(fault)]));

/** By workload, then by fault. */
export type Menu = Record<string, Record<string, Rehearsal>>;

export const WORKLOADS: Menu = {
  forking: each(JOB_FAULTS, whileForking),
  printing: { flood: FLOOD },
  connected: {
    'kill-gateway': {
      like: failClosed,
      hooks: ['gateway'],
      waits: true,
      play: (context, contained) => tryWithoutGateway(context, contained ?? 0),
    },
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

export const NO_FAULT = 'none';

/** What ships, and what the contract adds. A name of the contract's takes the place of one that ships. */
export function menuOf(contract: Contract): Menu {
  const hooks = hookFaults(contract);
  const faults = { ...JOB_FAULTS, ...hooks };
  const own = Object.entries(contract.drills?.workloads ?? {}).map(([name, command]) => [
    name,
    { [NO_FAULT]: ownWorkload(command, null), ...each(faults, (fault) => ownWorkload(command, fault)) },
  ]);
  return {
    ...WORKLOADS,
    forking: each(faults, whileForking),
    idle: each(hooks, whileIdle),
    ...Object.fromEntries(own),
  };
}
