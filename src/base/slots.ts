// Bounds how much runs at once, such as sandboxes by `sandbox.concurrency`.
export class Slots {
  #free: number;
  readonly #lender: Slots | undefined;
  /** In the order in which they came, and shared with the lender. */
  readonly #waiting: (() => void)[];

  /** With a `lender`, it also uses whatever that has to spare. */
  constructor(count: number, lender?: Slots) {
    this.#free = count;
    this.#lender = lender;
    this.#waiting = lender ? lender.#waiting : [];
  }

  /** Does the work once there is a slot for it. The work must not wait for another slot. */
  async use<T>(work: () => Promise<T>): Promise<T> {
    const giver = await this.#take();
    try {
      return await work();
    } finally {
      giver.#free++;
      for (const wake of this.#waiting.splice(0)) wake();
    }
  }

  async #take(): Promise<Slots> {
    for (;;) {
      const giver = [this, this.#lender].find((slots) => slots && slots.#free > 0);
      if (giver) {
        giver.#free--;
        return giver;
      }
      await new Promise<void>((wake) => this.#waiting.push(wake));
    }
  }
}
