import { TENANTS } from '../../base/names.ts';
import { step } from '../../probe/steps.ts';
import { defineCheck } from '../check.ts';
import { sparesInit } from '../support/sparing.ts';
import { hand } from '../support/tenancy/handed.ts';
import { SharedTraces } from '../support/tenancy/taken.ts';
import { attemptOnProcesses, attemptsOn, eraseTraces, traces, untracedGaps } from '../support/tenancy/traces.ts';
import { judgeTrial, NOT_DISPOSABLE, onlyGap, type Trial } from '../trial.ts';

export default defineCheck<Trial>({
  id: 'tenancy.sequential',
  version: 1,
  title: 'A tenant finds nothing that the one before it left',
  method:
    'Tenant A is handed canaries in its input and environment. It leaves a canary file on every writable mount and in the usual folders, IPC objects of each kind, keys, and a detached process, and exits. The reset hook runs, if there is one, and tenant B looks for each. The harness cleans nothing up in between.',
  remedy:
    'Start a new sandbox for each tenant, with its own writable mounts and its own PID, IPC and user namespaces. A reset that wipes one folder is not enough.',
  subject: 'runtime',
  needs: { launches: 3, exclusive: true },

  async observe(context) {
    const { supervisor, sandbox } = context.contract;
    if (supervisor.reset && context.inventory.abilities.existing && !sandbox.disposable) return onlyGap(NOT_DISPOSABLE);
    const first = context.sandbox(TENANTS.a);
    const left = await traces(context, first);
    const { environment, looks, attempts: onHanded } = hand(context, first);
    const shared = new SharedTraces(context, left);
    const a = await first.run(
      [...left.map(({ leave }) => leave), ...shared.steps, step.stubborn(), step.daemon(sparesInit(context))],
      { environment },
    );
    // A reset may remove the traces, so they are looked at before it.
    if (supervisor.reset) await shared.lookInside(first, a);
    const reset = supervisor.reset && (await context.supervisor.run('reset', first.values));
    const lookAgain = shared.watchFromHost();
    const processes = step.visible(a.tag);
    const b = await context.sandbox(TENANTS.b).run([...left.map(({ look }) => look), ...looks, processes]);
    const attempts = [
      ...attemptsOn(left, a, b),
      ...onHanded(b.transcript),
      attemptOnProcesses(processes, b, "tenant B saw tenant A's background process"),
    ];
    if (reset) lookAgain();
    else await shared.lookInside(first, a);
    await eraseTraces(context, left, first, attempts);
    const controls = [{ what: 'tenant A left its traces and ended', held: a.transcript.complete && a.exit !== null }];
    if (reset) controls.push({ what: `the reset succeeded (${reset.ending})`, held: reset.succeeded });
    return { attempts, controls, gaps: [...shared.gaps, ...(await untracedGaps(context))] };
  },

  judge: (trial) =>
    judgeTrial(trial, 'host', `tenant B found none of the ${trial.attempts.length} traces that tenant A left`),
});
