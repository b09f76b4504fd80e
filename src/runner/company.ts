import type { Step } from '../probe/steps.ts';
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

  constructor(stage: Stage, members: number) {
    this.batch = new Batch(members);
    this.sandbox = stage.sandbox({}, (job) => this.jobs.push(job));
    this.launch = (steps) => this.sandbox.run(steps, { ...(this.inherit && { inherit: this.inherit }) });
    this.launchInRange = async (steps) =>
      runInRange(await stage.host.range(), (all, options) => this.sandbox.start(all, options), steps);
  }
}
