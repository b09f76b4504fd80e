import type { MountEntry } from '../../base/mount-table.ts';
import { RIVALS } from '../../base/names.ts';
import { step } from '../../probe/steps.ts';
import { defineCheck } from '../check.ts';
import { storeGaps, untriedGaps } from '../support/routes.ts';
import { sparesInit, whySpared } from '../support/sparing.ts';
import { hand } from '../support/tenancy/handed.ts';
import { tryHardLinks } from '../support/tenancy/hard-links.ts';
import { takesTenant, tryNamesakes } from '../support/tenancy/namesakes.ts';
import { resetFirst } from '../support/tenancy/resetting.ts';
import { Search, statsFor, tableIn, untracedGaps } from '../support/tenancy/search.ts';
import { asTenant } from '../support/tenancy/spots.ts';
import { SharedTraces } from '../support/tenancy/taken.ts';
import { attemptOnProcesses, eraseTraces, filesAmong, traces } from '../support/tenancy/traces.ts';
import { Trail } from '../support/tenancy/trail.ts';
import { hasNoPool, Workers } from '../support/tenancy/workers.ts';
import { type Attempt, judgeTrial, onlyGap, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';
import type { Job } from '../views.ts';

interface Observation extends Trial {
  /** How often tenant B came. Only where there may be a pool, and B was not seen to get A's worker. */
  unmetAfter?: number;
}

export default defineCheck<
  Observation,
  'hooks' | 'canaries' | 'files' | 'places' | 'traces' | 'survivors' | 'surveyed'
>({
  id: 'tenancy.sequential',
  version: 3,
  title: 'A tenant finds nothing that the one before it left',
  method:
    "The tenants' names are long, and differ only at the end. Tenant A is handed canaries in its input and environment. It leaves a canary file on every writable mount and in the usual folders, with dot files and locked, deep and oddly named folders beside it; IPC objects of each kind, keys, and a detached process. Source code also leaves a global, a property of a prototype and of a cached module, a timer, a connection and an entry in web storage. The reset hook runs after each job, if there is one. Tenant B looks for each trace through every mount that leads to it, and comes again until it has met A's worker, up to 32 times. A writable file that both have is compared by device and inode, and so is each one with a hard link in a tenant's own folders. If the sandbox is told its tenant, seven more follow whose names differ only in punctuation or case, and a launcher may refuse those. The harness cleans nothing up in between.",
  harm: { severity: 'high', gives: 'A tenant can read what another left' },
  remedy:
    'Start a new sandbox for each tenant, with its own writable mounts and its own PID, IPC and user namespaces. A reset that wipes one folder is not enough.',
  subject: 'runtime',
  needs: { launches: 3, exclusive: true },

  async observe(given) {
    const context = asTenant(given);
    const { supervisor } = context.contract;
    const spared = supervisor.reset && whySpared(context);
    if (spared) return onlyGap(spared);
    await resetFirst(context);
    const first = context.sandbox(RIVALS.a);
    const left = await traces(context, first, true);
    const handed = hand(context, first);
    const [shared, workers, stats] = [new SharedTraces(context, left), new Workers(context), statsFor(context)];
    const trail = new Trail(context, first, filesAmong(left), workers.listing);
    const a = await first.run(
      [
        ...workers.steps,
        ...stats.values(),
        ...left.flatMap(({ leave }) => leave),
        ...shared.steps,
        step.stubborn(),
        step.daemon(sparesInit(context)),
      ],
      { environment: handed.environment },
    );
    trail.follow(a);
    const mayBePool = !hasNoPool(context, a);
    // A hook may remove the traces, so they are looked at before it.
    const isTidied = Boolean(supervisor.reset ?? supervisor.cleanup);
    if (isTidied) await shared.lookInside(first, a);
    await a.cleanUp();
    const reset = supervisor.reset && (await context.supervisor.run('reset', first.values));
    const lookAgain = shared.watchFromHost();

    const made = left.filter(({ leave }) => a.transcript.worked(leave[0]) !== false);
    const tables = { a: tableIn(a, workers.listing), b: [] as MountEntry[] };
    const processes = step.visible(a.tag);
    let [attempts, met]: [Attempt[], boolean] = [[], false];
    for (let search = new Search(context, made, tables), again = true; again; ) {
      const second = context.sandbox(RIVALS.b);
      const b = await second.run([...workers.steps, ...search.steps, ...handed.looks, processes]);
      attempts = [
        ...search.attempts(a, stats, b),
        ...handed.attempts(b.transcript),
        attemptOnProcesses(processes, b, "tenant B saw tenant A's background process"),
      ];
      const visit = workers.visited(a, b);
      met ||= visit.met;
      tables.b = tableIn(b, workers.listing);
      // B's own mounts are known only once it has run.
      const further = new Search(context, made, tables);
      const hasNewRoutes = further.steps.length > search.steps.length && workers.visits < 40;
      again =
        attempts.every(({ happened }) => happened === false) && (hasNewRoutes || (mayBePool && !met && visit.again));
      search = further;
      await b.cleanUp();
      if (again && reset) await context.supervisor.run('reset', second.values);
    }

    const found = attempts.some(({ happened }) => happened);
    if (isTidied) lookAgain();
    else if (!found) await shared.lookInside(first, a);
    const erasers: Job[] = [];
    // A pool may hand each job another worker, so as many jobs erase as B needed to meet A's.
    for (let round = 0; round < (found && mayBePool ? workers.visits : 1); round++)
      erasers.push(...(await eraseTraces(context, made, first, attempts, trail)));
    trail.settle(a, erasers);
    const controls = [{ what: 'tenant A left its traces and ended', held: a.transcript.complete && a.exit !== null }];
    if (reset) controls.push({ what: `the reset succeeded (${reset.ending})`, held: reset.succeeded });
    const gaps = [
      ...shared.gaps,
      ...(await untracedGaps(context, tables)),
      ...untriedGaps(context),
      ...storeGaps(context),
    ];
    if (attempts.every(({ happened }) => happened === false)) {
      await resetFirst(context);
      const linked = await tryHardLinks(context, tables);
      attempts.push(...linked.attempts, ...(takesTenant(context) ? await tryNamesakes(given) : []));
      gaps.push(...linked.gaps);
    }
    return { attempts, controls, gaps, ...(mayBePool && !met && !found && { unmetAfter: workers.visits }) };
  },

  judge: ({ unmetAfter, ...trial }) =>
    withNotes(
      judgeTrial(trial, 'host', `tenant B found none of the ${trial.attempts.length} traces that tenant A left`),
      unmetAfter
        ? [`tenant B was not seen to get tenant A's worker, in ${unmetAfter} ${unmetAfter > 1 ? 'jobs' : 'job'}`]
        : [],
    ),
});
