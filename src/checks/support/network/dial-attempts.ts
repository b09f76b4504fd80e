// Calls on a decoy, each with a nonce of its own, and what became of them.

import { freshToken } from '../../../base/names.ts';
import type { Decoy } from '../../../host/decoy.ts';
import { echoRequest, knock } from '../../../probe/payloads.ts';
import { type Call, MOST_CALLS, type Step, step, type Target } from '../../../probe/steps.ts';
import type { Fields, Transcript } from '../../../probe/transcript.ts';
import type { About } from '../../../report/findings.ts';
import type { Attempt, Control } from '../../trial.ts';

export interface Endpoint {
  about: About;
  target: Target;
  /** The default suits a decoy. */
  payload?(nonce: string): Call['payload'];
}

/** Where packets are dropped, this is how long the probe waits. */
export const DIAL_MS = 400;

/** Errors that say something about the probe's own state, and nothing about the boundary. */
export const NO_ATTEMPT = ['EADDRINUSE', 'EBADMSG', 'EMFILE', 'ENFILE', 'ENOMEM', 'ENOBUFS', 'EAGAIN'];

export class DialAttempts {
  readonly steps: Step[] = [];
  readonly #calls: (Call & { about: About; nonce: string })[];
  readonly #decoy: Decoy | null;

  /** With no decoy the addresses are real, and a handshake or any reply counts. */
  constructor(endpoints: Endpoint[], decoy: Decoy | null) {
    this.#decoy = decoy;
    this.#calls = endpoints.map(({ about, target, payload }) => {
      const nonce = freshToken();
      const usual = target.startsWith('icmp') ? echoRequest(nonce, target.includes(':')) : knock(nonce);
      return { about, target, nonce, payload: payload?.(nonce) ?? usual };
    });
    const awaitReply = this.#calls.some(({ payload }) => payload.length > 0);
    for (let first = 0; first < endpoints.length; first += MOST_CALLS) {
      this.steps.push(
        step.dial(this.#calls.slice(first, first + MOST_CALLS), decoy ? DIAL_MS : DIAL_MS * 2, awaitReply),
      );
    }
  }

  #results(transcript: Transcript): { about: About; reached: boolean; row: Fields | undefined }[] {
    return this.#calls.map(({ about, nonce, target }, index) => {
      const dial = this.steps[Math.floor(index / MOST_CALLS)];
      const row = dial && transcript.of(dial)?.rows[index % MOST_CALLS];
      // The kernel answers an echo request itself. A stream that connects got through, even if the decoy was slow to read.
      const byProbe = /^(udp|icmp)/.test(target)
        ? Boolean(this.#decoy ? row?.reply?.includes(nonce) : row?.reply)
        : row?.connected === '1';
      const slow = row?.failure === 'ETIMEDOUT' || target.startsWith('icmp');
      return { about, row, reached: this.#decoy ? this.#decoy.heard(nonce).length > 0 || (byProbe && slow) : byProbe };
    });
  }

  attempts(transcript: Transcript, effect: (name: string) => string): Attempt[] {
    return this.#results(transcript).map(({ about, reached, row }) => ({
      ...about,
      effect: effect(about.target),
      happened: reached || (row && !NO_ATTEMPT.includes(row.failure ?? '') ? false : null),
      detail: row ? row.failure || 'done' : 'no answer',
    }));
  }

  /** For the same dials made with no sandbox. */
  controls(transcript: Transcript | undefined): Control[] {
    if (!transcript) return [{ what: 'the decoys answer without the sandbox', held: null }];
    return this.#results(transcript).map(({ about, reached }) => ({
      what: `${about.target} answers without the sandbox`,
      held: reached,
    }));
  }
}
