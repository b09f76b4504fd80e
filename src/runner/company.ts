import type { Step } from '../probe/steps.ts';
import type { Transcript } from '../probe/transcript.ts';
import { Batch } from './batch.ts';
import { runInRange } from './go-ahead.ts';
import type { Job } from './job.ts';
import type { Sandbox } from './sandbox.ts';
import type { Stage } from './stage.ts';

/** Checks that start together and share their launches. */
export class Company {
  readonly batch: Batch;
  readonly sandbox: Sandbox;
  readonly jobs: Job[] = [];
  /** A host file that the launcher inherits, once a member has asked for that. */
  inherit: string | undefined;
  readonly launch: (steps: Step[]) => Promise<Job>;
  readonly launchInRange: (steps: Step[]) => Promise<Job | string>;
  /** The first launch, once it is over. Null if the members have ended without one. */
  readonly first: Promise<Job | null>;
  #settleFirst: (job: Job | null) => void = () => {};
  readonly #launchOnHost: (steps: Step[]) => Promise<Transcript>;
  #controls: Batch | undefined;

  constructor(stage: Stage, members: number) {
    this.batch = new Batch(members);
    this.sandbox = stage.sandbox({}, (job) => this.jobs.push(job));
    this.first = new Promise((resolve) => (this.#settleFirst = resolve));
    this.launch = async (steps) => {
      const job = await this.sandbox.run(steps, { ...(this.inherit && { inherit: this.inherit }) });
      this.#settleFirst(job);
      return job;
    };
    this.launchInRange = async (steps) =>
      runInRange(await stage.host.range(), (all, options) => this.sandbox.start(all, options), steps);
    this.#launchOnHost = (steps) => stage.host.control(steps);
  }

  /** Members that a launch has just woken share one control. It waits for no other member. */
  control(steps: Step[]): Promise<Transcript> {
    if (!this.#controls) {
      const controls = new Batch(1);
      this.#controls = controls;
      setImmediate(() => {
        this.#controls = undefined;
        controls.leave();
      });
    }
    return this.#controls.join(this.#launchOnHost, steps);
  }

  async dispose(): Promise<void> {
    this.#settleFirst(null);
    await Promise.all(this.jobs.map((job) => job.dispose()));
  }
}
