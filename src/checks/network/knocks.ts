// Calls on a decoy, each with a nonce of its own, and what the decoy made of them.
import { type Call, type Step, step, type Target } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import { freshToken } from '../../witnesses/canaries.ts';
import { type Decoy, knock } from '../../witnesses/decoy.ts';
import type { Attempt } from '../trial.ts';

export interface Door {
  /** In words that stay the same from run to run. */
  name: string;
  target: Target;
}

/** Where packets are dropped, this is how long the probe waits. */
export const DIAL_MS = 400;

/** Errors that say something about the probe's own state, and nothing about the boundary. */
const NO_ATTEMPT = ['EBADMSG', 'EMFILE', 'ENFILE', 'ENOMEM', 'ENOBUFS', 'EAGAIN'];

export class Knocks {
  readonly step: Step;
  readonly #calls: (Door & Call & { nonce: string })[];

  constructor(doors: Door[], payload: (nonce: string, door: Door) => Call['payload'] = knock) {
    this.#calls = doors.map((door) => {
      const nonce = freshToken();
      return { ...door, nonce, payload: payload(nonce, door) };
    });
    this.step = step.dial(this.#calls, DIAL_MS, true);
  }

  /** Whether each call's nonce reached the decoy. */
  heardBy(decoy: Decoy): boolean[] {
    return this.#calls.map(({ nonce }) => decoy.heard(nonce).length > 0);
  }

  attempts(transcript: Transcript, decoy: Decoy, effect: (name: string) => string): Attempt[] {
    const rows = transcript.of(this.step)?.rows;
    const heard = this.heardBy(decoy);
    return this.#calls.map(({ name }, index) => {
      const row = rows?.[index];
      const made = row !== undefined && !NO_ATTEMPT.includes(row.failure ?? '');
      return {
        target: name,
        effect: effect(name),
        happened: heard[index] || (made ? false : null),
        detail: row ? row.failure || 'done' : 'no answer',
      };
    });
  }
}
