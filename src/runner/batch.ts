// Lets many checks share one launch: their steps are gathered until each is waiting or done.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Step } from '../probe/steps.ts';
import type { HeldCall } from '../session/interception/calls.ts';

/** A step, or something else that a launcher turns into steps. */
type Item = Step | HeldCall;
type Launcher = (items: never[]) => Promise<unknown>;

interface Request {
  steps: Item[];
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

/**
 * From later to earlier. A network policy may come into force some time after the workload has started, and a search
 * may take as long. Descriptors are listed before any step can have opened one.
 */
const URGENT = ['dial', 'descriptors'];
const urgency = (steps: Item[]): number => (steps[0] && 'name' in steps[0] ? URGENT.indexOf(steps[0].name) : -1);
const inOrder = <I extends Item>(requests: I[][]): I[] => requests.toSorted((a, b) => urgency(b) - urgency(a)).flat();

export class Batch {
  #active: number;
  #waiting = new Map<Launcher, Request[]>();
  #queue: Promise<unknown> = Promise.resolve();

  readonly #fits: (steps: Item[]) => boolean;

  /** `fits` says whether one launch takes all the steps. */
  constructor(members: number, fits: (steps: Item[]) => boolean = () => true) {
    this.#active = members;
    this.#fits = fits;
  }

  /** A member asks for one thing at a time. Requests with the same launcher go together. */
  ask<T, I extends Item>(launcher: (steps: I[]) => Promise<T>, steps: I[]): Promise<T> {
    return new Promise<T>((resolve, reject) => {
      this.#waiting.set(launcher, [...(this.#waiting.get(launcher) ?? []), { steps, resolve, reject } as Request]);
      this.leave();
    });
  }

  /** Lets a member ask for several things in the same launch. Each task counts as a member while it runs. */
  async together<T>(tasks: (() => Promise<T>)[]): Promise<T[]> {
    let running = tasks.length;
    this.#active += Math.max(0, running - 1);
    const done = (): void => void (--running > 0 && this.leave());
    const results = tasks.map((task) => task().finally(done));
    await Promise.allSettled(results);
    return Promise.all(results);
  }

  #split(requests: Request[]): Request[][] {
    const launches: Request[][] = [];
    for (const request of requests) {
      const roomy = launches.find((some) => this.#fits([...some, request].flatMap(({ steps }) => steps)));
      if (roomy) roomy.push(request);
      else launches.push([request]);
    }
    return launches;
  }

  leave(): void {
    if (--this.#active > 0) return;
    const waiting = this.#waiting;
    this.#waiting = new Map();
    const launches = [...waiting].flatMap(([launcher, all]) =>
      this.#split(all).map((some) => [launcher, some] as const),
    );
    for (const [launcher, requests] of launches) {
      this.#active += requests.length;
      // One launch at a time, since they use the same folders.
      this.#queue = this.#queue
        .then(() => launcher(inOrder(requests.map(({ steps }) => steps)) as never[]))
        .then(
          (result) => requests.map(({ resolve }) => resolve(result)),
          (error: unknown) => requests.map(({ reject }) => reject(error)),
        );
    }
  }
}

/** Puts what is asked in one turn of the event loop into one launch. Unlike a batch, it waits for nobody. */
export function gathering<T>(launcher: (steps: Step[]) => Promise<T>): (steps: Step[]) => Promise<T> {
  let next: { requests: Step[][]; result: Promise<T> } | undefined;
  return (steps) => {
    if (!next) {
      const requests: Step[][] = [];
      const result = nextTurn().then(() => {
        next = undefined;
        return launcher(inOrder(requests));
      });
      next = { requests, result };
    }
    next.requests.push(steps);
    return next.result;
  };
}
