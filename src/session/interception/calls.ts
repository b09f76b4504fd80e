// Calls whose packets are counted and dropped, and what became of each.
import { randomInt } from 'node:crypto';
import { isIPv6 } from '../../base/addresses.ts';
import { messageOf } from '../../base/errors.ts';
import { whyNoTables } from '../../host/interception/nft.ts';
import { freePorts } from '../../host/interception/ports.ts';
import type { Packet, Stage } from '../../host/interception/ruleset.ts';
import { type Journal, lapsesIn } from '../../host/journal.ts';
import { echoRequest, queryFor } from '../../probe/payloads.ts';
import { MOST_CALLS, type Step, step } from '../../probe/steps.ts';
import type { Fields, Transcript } from '../../probe/transcript.ts';
import type { About } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { NEEDS, Refusal } from './refusal.ts';
import type { Site } from './site.ts';

export interface HeldCall extends Pick<Packet, 'protocol' | 'address' | 'port'> {
  about: About;
  /** It goes to a resolver that only passes queries on. */
  forwarded?: boolean;
}

export interface Fate {
  /** Null if no packet was made. */
  stage: Stage | null;
  /** What the probe was told: an errno name, or nothing. Null if it did not report. */
  failure: string | null;
}

export type Fates = Map<HeldCall, Fate>;

/** The counters decide, so the probe need not wait. It does wait for a resolver, whose answer says that it has finished. */
const [SENDING_MS, RESOLVING_MS] = [20, 400];

export const LONGEST_GATE_MS = 8000;

export class HeldCalls {
  readonly packets: Packet[];
  readonly steps: Step[] = [];
  readonly #calls: HeldCall[];
  readonly #rows = new Map<number, [Step, number]>();

  constructor(calls: HeldCall[]) {
    this.#calls = calls;
    const ports = freePorts(calls.length);
    // Digits, since a resolver may change the case of letters.
    const labels = calls.map(() => String(randomInt(10 ** 14, 2 * 10 ** 14)));
    this.packets = calls.map((call, index) => ({
      ...call,
      from: ports[index] ?? 0,
      mark: Buffer.from(`\x0f${labels[index]}`),
    }));
    const dials = this.packets.map(({ protocol, address, port, from, mark }, index) => ({
      index,
      target: `${protocol}/${address}/${port}${protocol === 'tcp' ? `/${from}` : ''}` as const,
      payload: { tcp: '', udp: queryFor(`${labels[index]}.denied.example`), icmp: echoRequest(mark, isIPv6(address)) }[
        protocol
      ],
    }));
    for (const forwarded of [false, true]) {
      const waiting = dials.filter(({ index }) => Boolean(calls[index]?.forwarded) === forwarded);
      while (waiting.length > 0) {
        const some = waiting.splice(0, MOST_CALLS);
        const dial = step.dial(some, forwarded ? RESOLVING_MS : SENDING_MS, forwarded);
        this.steps.push(dial);
        for (const [row, { index }] of some.entries()) this.#rows.set(index, [dial, row]);
      }
    }
  }

  #row(transcript: Transcript, index: number): Fields | undefined {
    const [dial, row = 0] = this.#rows.get(index) ?? [];
    return dial && transcript.of(dial)?.rows[row];
  }

  /** Whether a resolver was asked and has not answered. */
  isResolving(transcript: Transcript): boolean {
    return this.#calls.some(({ forwarded }, index) => {
      const row = this.#row(transcript, index);
      return forwarded && (!row || row.failure === 'ETIMEDOUT');
    });
  }

  async fates(site: Site, transcript: Transcript): Promise<Fates> {
    const stages = await site.stages(this.packets.length);
    return new Map(
      this.#calls.map((call, index) => {
        const row = this.#row(transcript, index);
        return [call, { stage: stages[index] ?? null, failure: row ? (row.failure ?? '') : null }];
      }),
    );
  }
}

export const isUnderWay = (fates: Fates): boolean => [...fates.values()].some(({ stage }) => stage === 'sent');

async function attempt(work: () => Promise<Fates | Gap>): Promise<Fates | Gap> {
  const refusal = await whyNoTables();
  if (refusal) {
    const next = refusal.endsWith('not installed')
      ? 'Install the nftables package.'
      : 'Run the same command as root: sudo --preserve-env=PATH sandproof run --intercept.';
    return { what: `--intercept could not add a table (${refusal}), so nothing was dialled`, next };
  }
  return work().catch((error: unknown) =>
    error instanceof Refusal
      ? { ...error.gap, what: `${error.gap.what}, so nothing was dialled` }
      : {
          what: `--intercept did not work: ${messageOf(error)}`,
          next: NEEDS,
        },
  );
}

function lapseIn({ entries }: Journal): Gap | undefined {
  const [why] = lapsesIn(entries);
  if (!why) return undefined;
  return {
    what: `PACKETS MAY HAVE LEFT THIS MACHINE: ${why}`,
    next: "Look for the calls in your network's logs, find out what changed the firewall or ended nft, and run it again.",
    unguarded: true,
  };
}

/** The work's result, or why there is none. Once a guard has lapsed, no result counts and nothing more is dialled. */
export async function withTables(journal: Journal, work: () => Promise<Fates | Gap>): Promise<Fates | Gap> {
  const result = lapseIn(journal) ?? (await attempt(work));
  return lapseIn(journal) ?? result;
}
