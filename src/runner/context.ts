// What a check is handed. Each gets its own, so that what it starts can be cleaned up when it ends.

import { now } from '../base/time.ts';
import type { Shared, Supervisor, WholeContext } from '../checks/context.ts';
import { Provider } from '../host/provider.ts';
import type { WitnessEvent } from '../report/types.ts';
import { agentOf } from '../session/agent.ts';
import { openGateway } from '../session/gateway.ts';
import { runInRange } from '../session/go-ahead.ts';
import { RunningHook } from '../session/hooks/hook.ts';
import { visit } from '../session/interception/visitor.ts';
import type { Job } from '../session/job.ts';
import { openResolver } from '../session/resolver.ts';
import type { Disposable } from '../session/session.ts';
import { findPlaces } from '../session/survey/places.ts';
import { closedIn, type Found, finishSearch } from '../session/survey/search.ts';
import type { CheckGroup } from './check-group.ts';
import type { RunContext } from './run-context.ts';

export interface Scope {
  context: WholeContext;
  events: WitnessEvent[];
  /** How the hooks ended that ran out of time. */
  hung: Set<string>;
  /** How a launch of the check's ended that failed before the probe answered, if one did. */
  failure(): string | undefined;
  close(): Promise<void>;
}

export function openScope(run: RunContext, id: string, group: CheckGroup): Scope {
  const { session, survey, setting } = run;
  const held: Disposable[] = [];
  const events: WitnessEvent[] = [];
  const jobs: Job[] = [];
  const hung = new Set<string>();
  const hold = <T extends Disposable>(resource: T): T => {
    held.push(resource);
    return session.hold(resource);
  };
  const eventOf = (source: WitnessEvent['source'], message: string): WitnessEvent => ({
    at: Math.round(now() - setting.began),
    source,
    message,
  });
  const note: WholeContext['note'] = (source, message) => void events.push(eventOf(source, message));
  const start: Supervisor['start'] = (name, values) => hold(new RunningHook(session, name, values));
  const sandbox: WholeContext['sandbox'] = (tenant, options) =>
    run.sandbox({ ...(tenant && { tenant }), ...options, onJob: (job) => jobs.push(hold(job)) });
  const shared: Shared = {
    sandbox: group.sandbox,
    ask(steps, { inherit } = {}) {
      group.inherit ??= inherit;
      return group.batch.ask(group.launch, steps);
    },
    control: group.control,
    askInRange: (steps) => group.batch.ask(group.launchInRange, steps),
    controlInRange: async (steps) =>
      runInRange(await run.host.range(), (all, options) => hold(run.host.start(all, options)), steps),
    intercept: (calls, when = 'atOnce') => group.batch.ask(group.intercept[when], calls),
    bystander: group.bystander,
    together: (...tasks) => group.batch.together(tasks) as never,
    async earlier(ending) {
      const { startup } = session.contract.sandbox;
      const fits = survey.killed === (ending === 'killed');
      const job = fits ? await survey.job.finished(startup) : ending === 'normal' && (await run.shared?.first);
      // A launch that took longer than the start-up time may have been ended by the harness, and so shows nothing.
      if (!job || job.exitedAt === null || job.exitedAt - job.launchedAt >= startup) return null;
      const { complete, answered } = job.transcript;
      return (ending === 'normal' ? complete : answered && !complete) ? job : null;
    },
  };
  const supervisor: Supervisor = {
    start,
    async run(name, values) {
      const result = await start(name, values).finished();
      if (!result.exit) hung.add(result.ending);
      return result;
    },
    inject: (hook, values) => hold(new RunningHook(session, 'fault', values, { hook })).finished(),
    gateway: () => openGateway(session, survey.inventory, { hold, sandbox }),
    resolver: () => openResolver(session, { hold }),
    provider: async () =>
      hold(
        await Provider.start(session.contract.provider, (message, fault) =>
          events.push({ ...eventOf('provider', message), ...(fault && { fault }) }),
        ),
      ),
  };
  let drawn = 0;
  const context: WholeContext = {
    contract: session.contract,
    terms: session.contract.contract,
    budget: session.budget,
    inventory: survey.inventory,
    attachment: survey.description?.attachment ?? null,
    options: setting,
    runner: run.host,
    get host() {
      if (!survey.inventory.abilities.sameHost) throw new Error("the sandbox's host cannot be seen from here");
      return run.host;
    },
    shared,
    supervisor,
    agent: agentOf(session, { hold: (resource) => session.hold(resource), sandbox }),
    canaries: session.canaries,
    events,
    sandbox,
    visit: (doors) => group.slots.use(() => visit(session, (steps) => sandbox().start(steps), doors)),
    places: () =>
      run.once('places', () => group.slots.use(() => findPlaces(survey.inventory.mounts ?? [], () => run.sandbox()))),
    finishSearch(reply, walk) {
      const finish = (): Promise<Found> => finishSearch(reply, walk, survey.inventory.mounts ?? [], sandbox);
      return closedIn(reply).length > 0 ? group.slots.use(finish) : finish();
    },
    name: () => `${session.journal.label}-${session.next()}`,
    random: () => run.random(id, drawn++),
    each: (items, work) => Promise.all(items.map((item) => group.slots.use(() => work(item)))),
    eachWaiting: (items, work) =>
      Promise.all(items.map((item) => group.waitOut(run, (started) => work(item, started)))),
    inTurn: (work) => group.slots.use(work),
    once: (key, work) => run.once(key, work),
    note,
  };
  return {
    context,
    events,
    hung,
    failure: () =>
      [...jobs, ...group.jobs].find(
        ({ exit, transcript }) => exit && !transcript.answered && (exit.problem || (exit.code && transcript.noise)),
      )?.ending,
    close: async () => void (await Promise.allSettled(held.map(async (resource) => resource.dispose()))),
  };
}
