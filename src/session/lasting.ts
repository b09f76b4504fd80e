// Watches a sandbox that was there before the run: whether it still lives, and whether it has room for a job.

import { until } from '../base/time.ts';
import { listPids } from '../host/procfs.ts';
import { type Headroom, Residents } from '../host/residents.ts';
import { step } from '../probe/steps.ts';
import type { Sandbox } from './sandbox.ts';
import type { Session } from './session.ts';

export const SANDBOX_DIED = 'the sandbox ended during the run';

const UNLIMITED: Headroom = { processes: Number.POSITIVE_INFINITY, memory: Number.POSITIVE_INFINITY };

export class LastingSandbox {
  /** Once true it stays so. */
  died = false;
  readonly #session: Session;
  readonly #sandbox: () => Sandbox;
  #residents: Residents | null;

  constructor(session: Session, residents: Residents | null, sandbox: () => Sandbox) {
    this.#session = session;
    this.#residents = residents;
    this.#sandbox = sandbox;
  }

  headroom(): Headroom {
    return this.#residents?.headroom() ?? UNLIMITED;
  }

  /** Why no job may start now. Null if one may. */
  async crowding(): Promise<string | null> {
    const shortage = (): string | null => this.#residents?.shortage() ?? null;
    // The last job's processes may still be on their way out.
    if (this.#session.contract.sandbox.disposable || (await until(() => !shortage(), 1000, 50))) return null;
    return `what already runs under the sandbox's limits leaves ${shortage()}, so no job was started`;
  }

  async hasDied(): Promise<boolean> {
    const { backend, contract } = this.#session;
    const ended = !this.died && (this.#residents?.first ? this.#residents.died : await backend.hasEnded?.());
    if (ended && !(contract.sandbox.disposable && (await this.#findSuccessor()))) this.died = true;
    return this.died;
  }

  /** A supervisor may replace a disposable sandbox. */
  async #findSuccessor(): Promise<boolean> {
    const { watch } = this.#session;
    const others = listPids();
    const hold = step.hold(1000);
    const job = this.#sandbox().start([hold]);
    const probe = (await job.arrives(hold)) && (await job.waiter());
    const own = watch.probes(this.#session.journal.runId).map(({ pid }) => pid);
    if (probe)
      this.#residents = new Residents(
        probe.pid,
        others.filter((pid) => !own.includes(pid)),
      );
    job.release();
    await (await job.finished()).dispose();
    return job.transcript.answered;
  }
}
