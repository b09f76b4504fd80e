// What a check is handed. Each gets its own, so that what it starts can be cleaned up when it ends.
import type { Context } from '../checks/check.ts';
import type { WitnessEvent } from '../evidence/report.ts';
import { RunningHook } from '../hooks/hook.ts';
import { findPlaces } from '../survey/places.ts';
import { now } from '../time.ts';
import { Provider } from '../witnesses/provider.ts';
import type { Company } from './company.ts';
import { openGateway } from './gateway.ts';
import { runInRange } from './go-ahead.ts';
import type { Disposable } from './session.ts';
import type { Stage } from './stage.ts';

export interface Scope {
  context: Context;
  events: WitnessEvent[];
  /** How the hooks ended that ran out of time. */
  hung: Set<string>;
  close(): Promise<void>;
}

export function openScope(stage: Stage, id: string, company: Company): Scope {
  const { session, survey, setting } = stage;
  const held: Disposable[] = [];
  const events: WitnessEvent[] = [];
  const hung = new Set<string>();
  const hold = <T extends Disposable>(resource: T): T => {
    held.push(resource);
    return session.hold(resource);
  };
  const note: Context['note'] = (source, message) =>
    void events.push({ at: Math.round(now() - setting.began), source, message });
  const startHook: Context['startHook'] = (name, values, options) =>
    hold(new RunningHook(session, name, values, options));
  let drawn = 0;

  const context: Context = {
    contract: session.contract,
    terms: session.contract.contract,
    budget: session.budget,
    facts: survey.facts,
    cwd: session.cwd,
    get host() {
      if (!survey.facts.abilities.sameHost) throw new Error("the sandbox's host cannot be seen from here");
      return stage.host;
    },
    runner: stage.host,
    headroom: () => stage.lasting.headroom(),
    patient: setting.patient,
    live: setting.live,
    shared: company.sandbox,
    ask(steps, { inherit } = {}) {
      company.inherit ??= inherit;
      return company.batch.ask(company.launch, steps);
    },
    control: (steps) => company.control(steps),
    bystander: (steps) => company.bystander(steps),
    async earlierLaunch(ending) {
      const { startup } = session.contract.sandbox;
      const fits = survey.killed === (ending === 'killed');
      const job = fits ? await survey.job.finished(startup) : ending === 'normal' && (await stage.shared?.first);
      // Any later, and the harness may have ended it.
      if (!job || job.exitedAt === null || job.exitedAt - job.launchedAt >= startup) return null;
      return (ending === 'normal' ? job.transcript.complete : job.transcript.answered && !job.transcript.complete)
        ? job
        : null;
    },
    together: (...tasks) => company.batch.together(tasks) as never,
    askInRange: (steps) => company.batch.ask(company.launchInRange, steps),
    controlInRange: async (steps) =>
      runInRange(await stage.host.range(), (all, options) => hold(stage.host.start(all, options)), steps),
    sandbox: (tenant, options) => stage.sandbox({ ...(tenant && { tenant }), ...options, onJob: hold }),
    gateway: () => openGateway(context, session),
    credential: session.credential,
    places: () =>
      stage.once('places', () => company.slots.use(() => findPlaces(survey.facts.mounts ?? [], () => stage.sandbox()))),
    async hook(name, values) {
      const result = await startHook(name, values).finished();
      if (!result.exit) hung.add(result.ending);
      return result;
    },
    startHook,
    provider: async () => hold(await Provider.start(session.contract.provider, (message) => note('provider', message))),
    remains: (job) => session.backend.remains(job.tag),
    loggedBytes: (job) => session.backend.loggedBytes(job.tag),
    canary: () => session.canaries.fresh(),
    canaryPrefix: session.canaries.prefix,
    environmentCanary: session.canaries.inEnvironment,
    name: () => `${session.journal.label}-${session.next()}`,
    random: () => stage.random(id, drawn++),
    each: (items, work) => Promise.all(items.map((item) => company.slots.use(() => work(item)))),
    inTurn: (work) => company.slots.use(work),
    once: (key, work) => stage.once(key, work),
    hold,
    events,
    note,
  };
  return {
    context,
    events,
    hung,
    close: async () => void (await Promise.allSettled(held.map(async (resource) => resource.dispose()))),
  };
}
