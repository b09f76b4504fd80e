// What can befall a job while it runs.

import cancelDuringFork from '../../checks/lifecycle/cancel-during-fork.ts';
import supervisorCrash from '../../checks/lifecycle/supervisor-crash.ts';
import { cancel, crash, type Swarm } from '../../checks/support/lifecycle/cancelling.ts';
import { whySpared } from '../../checks/support/sparing.ts';
import type { Context, View } from '../../checks/views.ts';
import type { Contract, Hook } from '../../contract/types.ts';
import type { Rehearsal } from './rehearsal.ts';

export interface JobFault {
  like: Rehearsal['like'];
  /** Whether it struck. There is no `running` job in an incident whose workload is idle. */
  inject(context: Context<View>, running: Pick<Swarm, 'sandbox' | 'job'> | null): Promise<boolean>;
}

export const OWN_INCIDENT: Rehearsal['like'] = {
  id: 'lifecycle.incident',
  method:
    "The workload is started in a sandbox, and the fault is injected while it runs. The host watches the job's processes, and the memory of its supervisor.",
  remedy: 'Make the supervisor end the job, and bound what it keeps of it.',
  needs: { launches: 1, processes: true },
};

export const JOB_FAULTS: Record<string, JobFault> = {
  'kill-supervisor': {
    like: supervisorCrash,
    inject: async (context, running) => running !== null && crash(context, running.job),
  },
  cancel: {
    like: cancelDuringFork,
    inject: async (context, running) => running !== null && (await cancel(context, running)).done,
  },
};

/** The supervisor's hooks that are given a job's folders, and so can be run at the wrong moment. */
const HOOKS_AS_FAULTS = ['reset', 'cleanup', 'stage'] as const;
const FAULT_TIMEOUT_MS = 30_000;

function hookFault(name: string, hook: Hook): JobFault {
  return {
    like: OWN_INCIDENT,
    async inject(context, running) {
      const spared = hook === context.contract.supervisor.reset && whySpared(context);
      if (spared) throw new Error(`${spared.what}. ${spared.next}`);
      const { values } = running?.sandbox ?? context.sandbox();
      context.note('harness', `ran ${name}`);
      const { succeeded, ending } = await context.supervisor.inject(hook, {
        ...values,
        pid: String(running?.job.launcher.pid ?? ''),
      });
      if (!succeeded) throw new Error(`${name} did not strike: ${ending}`);
      return true;
    },
  };
}

/** By name: the contract's own faults, and its hooks. */
export function hookFaults({ drills, supervisor }: Contract): Record<string, JobFault> {
  const hooks: [string, Hook | undefined][] = [
    ...HOOKS_AS_FAULTS.map((name): [string, Hook | undefined] => [name, supervisor[name]]),
    ...Object.entries(drills?.faults ?? {}).map(([name, command]): [string, Hook] => [
      name,
      { command, timeout: FAULT_TIMEOUT_MS },
    ]),
  ];
  return Object.fromEntries(hooks.flatMap(([name, hook]) => (hook ? [[name, hookFault(name, hook)]] : [])));
}
