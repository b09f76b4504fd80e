// One job on a hosted sandbox, as its caller holds it.
import { PassThrough } from 'node:stream';
import type { Exit } from '../../base/exit.ts';
import { within } from '../../base/time.ts';
import type { Launched } from '../../host/spawn.ts';
import type { Explain } from './explain.ts';
import type { Call, Service } from './service.ts';

const CANCEL_MS = 10_000;

export class HostedLaunch implements Launched {
  readonly pid = null;
  readonly stdout = new PassThrough();
  readonly stderr = new PassThrough();
  readonly exited: Promise<Exit>;
  readonly cancel: NonNullable<Launched['cancel']>;
  readonly call: Call;
  /** The job ran to its end, so the service has removed what it made. */
  hasEnded = false;
  readonly files: Record<string, string> = {};
  readonly #service: Service;
  readonly #explain: Explain;
  readonly #stopper = new AbortController();
  /** Settles once the service has let go of the job, which may be well after the caller has. */
  readonly #performed: Promise<Exit>;
  /** The service said that the job is over, or accepted that it be cancelled. */
  #isOver = false;
  #removal: Promise<void> | undefined;

  constructor(service: Service, job: Omit<Call, 'signal' | 'write' | 'owns'>, explain: Explain) {
    const { signal } = this.#stopper;
    this.#service = service;
    this.#explain = explain;
    this.call = {
      ...job,
      signal,
      owns: (what, path) => void Object.assign(this.files, { [what]: path }),
      write: (name, data) => void (this[name].writable && this[name].write(data)),
    };
    this.#performed = this.#perform();
    const givenUp = new Promise<Exit>((resolve) =>
      signal.addEventListener('abort', () => resolve({ code: null, signal: signal.reason.cause, problem: null })),
    );
    this.exited = Promise.race([givenUp, this.#performed]).finally(() => {
      this.stdout.end();
      this.stderr.end();
    });
    this.cancel = { how: service.cancel?.how ?? service.givingUp, perform: () => this.#cancel() };
  }

  signal(signal: NodeJS.Signals): void {
    this.#stopper.abort(new Error('the job was given up', { cause: signal }));
  }

  /** Clean-up. Rejects if the service still holds the job after `patience` milliseconds. */
  remove(patience: number): Promise<void> {
    this.#removal ??= this.#remove(patience);
    return this.#removal;
  }

  async #perform(): Promise<Exit> {
    try {
      const ending = await this.#service.perform(this.call);
      [this.#isOver, this.hasEnded] = [true, true];
      return { ...ending, problem: null };
    } catch (error) {
      return { code: null, signal: null, problem: this.#explain(error) };
    }
  }

  async #cancel(): Promise<boolean> {
    const { cancel } = this.#service;
    if (!cancel) {
      this.signal('SIGTERM');
      return true;
    }
    const asked = cancel.perform({ ...this.call, signal: AbortSignal.timeout(CANCEL_MS) });
    const accepted = await within(
      asked.then(
        () => true,
        () => false,
      ),
      CANCEL_MS,
    );
    this.#isOver ||= accepted === true;
    return accepted === true;
  }

  async #remove(patience: number): Promise<void> {
    // A request that broke off may have left its job running.
    if (!this.#isOver) await this.#cancel();
    this.signal('SIGKILL');
    if (!(await within(this.#performed, patience))) {
      throw new Error(`the job was still held ${patience / 1000} s after it had been given up`);
    }
    const { discard } = this.#service;
    if (this.hasEnded || !discard) return;
    const discarded = discard({ ...this.call, signal: AbortSignal.timeout(CANCEL_MS) }).then(() => true);
    if (!(await within(discarded, CANCEL_MS))) throw new Error('the service did not remove the job');
  }
}
