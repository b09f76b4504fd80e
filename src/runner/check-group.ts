import { Slots } from '../base/slots.ts';
import { lateAfter } from '../checks/support/late.ts';
import { stepWord } from '../probe/protocol.ts';
import { type Step, step } from '../probe/steps.ts';
import type { Transcript } from '../probe/transcript.ts';
import type { Gap } from '../report/types.ts';
import { interpretInRange, runInRange } from '../session/go-ahead.ts';
import type { Fates, HeldCall } from '../session/interception/calls.ts';
import { dialOut } from '../session/interception/outbound.ts';
import type { Job } from '../session/job.ts';
import type { Sandbox } from '../session/sandbox.ts';
import { Batch, gathering } from './batch.ts';
import type { RunContext } from './run-context.ts';

/** Checks that start together and share their launches. */
export class CheckGroup {
  readonly batch: Batch;
  readonly sandbox: Sandbox;
  /** The one that it was started in, and any that no other group is waiting for. */
  readonly slots: Slots;
  /** A host file that the launcher and the controls inherit, once a member has asked for that. */
  inherit: string | undefined;
  readonly launch: (steps: Step[]) => Promise<Job>;
  readonly launchInRange: (steps: Step[]) => Promise<Job | string>;
  readonly intercept: Record<'atOnce' | 'late', (calls: HeldCall[]) => Promise<Fates | Gap>>;
  readonly control: (steps: Step[]) => Promise<Transcript>;
  readonly bystander: (steps: Step[]) => Promise<Job>;
  /** Settles once it has started a sandbox, or has ended without one. */
  readonly underWay: Promise<void>;
  /** The first launch, once it is over. Null if the members have ended without one. */
  readonly first: Promise<Job | null>;
  readonly jobs: Job[] = [];
  #getUnderWay: () => void = () => {};
  #settleFirst: (job: Job | null) => void = () => {};

  /** A second try is `serial`, since some launchers take one job at a time. */
  constructor(run: RunContext, members: number, serial = false) {
    const { host, session } = run;
    const { room, interpreted } = run.survey.delivery.probe;
    const sizeOf = (items: (Step | HeldCall)[]): number =>
      items.reduce((sum, item) => sum + ('args' in item ? stepWord(item).length + 1 : 0), 0);
    this.batch = new Batch(members, (items) => !room || sizeOf(items) <= room);
    this.slots = new Slots(1, serial ? undefined : run.slots);
    this.underWay = new Promise((resolve) => (this.#getUnderWay = resolve));
    this.sandbox = run.sandbox({
      onJob: (job) => {
        this.jobs.push(job);
        this.#getUnderWay();
      },
    });
    this.first = new Promise((resolve) => (this.#settleFirst = resolve));
    this.launch = async (steps) => {
      const job = await this.slots.use(() => this.sandbox.run(steps, { inherit: this.inherit }));
      this.#settleFirst(job);
      return job;
    };
    this.launchInRange = (steps) =>
      this.slots.use(async () =>
        (interpreted ? interpretInRange : runInRange)(
          await host.range(),
          (all, options) => this.sandbox.start(all, options),
          steps,
        ),
      );
    const dialling = (late: boolean) => (calls: HeldCall[]) =>
      this.slots.use(() =>
        dialOut(
          session,
          run.survey,
          (steps) => this.sandbox.start([step.sleep(late ? lateAfter(run.survey.inventory) : 0), ...steps]),
          calls,
        ),
      );
    this.intercept = { atOnce: dialling(false), late: dialling(true) };
    this.control = gathering((steps) => host.control(steps, { inherit: this.inherit }));
    this.bystander = gathering(async (steps) => {
      const hold = step.hold(session.budget.time);
      const job = host.start([...steps, hold]);
      this.jobs.push(job);
      await job.sees(() => job.transcript.reached(hold));
      return job;
    });
  }

  /** The work has a slot until its job has started, or throughout where waiting jobs count. */
  async waitOut<T>(run: RunContext, work: (started: () => void) => Promise<T>): Promise<T> {
    if (run.overlap.waiting === 'in turn') return this.slots.use(() => work(() => {}));
    let result: Promise<T> | undefined;
    const starting = this.slots.use(
      () =>
        new Promise<void>((started) => {
          result = work(started);
          result.then(
            () => started(),
            () => started(),
          );
        }),
    );
    run.starting.push(starting);
    await starting;
    return result as Promise<T>;
  }

  async dispose(): Promise<void> {
    this.#getUnderWay();
    this.#settleFirst(null);
    await Promise.all(this.jobs.map((job) => job.dispose()));
  }
}
