// A module's check under the rules of evidence. This guards against mistakes: a module is the user's own code.
import { runInNewContext } from 'node:vm';

import { messageOf, UsageError } from '../../base/errors.ts';
import { type Json, mapStrings } from '../../base/json.ts';
import { hideKnown } from '../../base/secrets/known.ts';
import { within } from '../../base/time.ts';
import type { OwnCheckEntry } from '../../contract/types.ts';
import type { Check } from '../check.ts';
import { inconclusive } from '../verdicts.ts';
import { soundJudgement } from './judgement.ts';
import { ownContext } from './own-context.ts';
import type { OwnCheck } from './types.ts';
import { Warden } from './warden.ts';

interface Observation {
  /** A launch in the sandbox answered every one of its steps. */
  answered: boolean | null;
  observed: Json;
}

const MOST_BYTES = 2 ** 20;
const COMPUTING_MS = 2000;
const LONGEST_TIMER = 2 ** 31 - 1;

/** Ends a loop that never yields, which no timer can. */
const briefly = <T>(work: () => T): T => runInNewContext('work()', { work }, { timeout: COMPUTING_MS });

export function guardedCheck(own: OwnCheck, { offline }: OwnCheckEntry<'module'>): Check<Observation> {
  const { id, version, title, method, remedy, subject, needs } = own;
  return {
    id,
    version,
    title,
    method,
    remedy,
    subject,
    positive: own.positive === true,
    // Its launches are its own, so that it can neither hold up nor end those of other checks.
    needs: {
      ...needs,
      launches: needs.launches === 'shared' ? 1 : needs.launches,
      ...(needs.exhausts && { exclusive: true }),
    },

    unpromised(contract) {
      try {
        return String(briefly(() => own.unpromised?.(structuredClone(contract))) || '') || undefined;
      } catch (error) {
        throw new UsageError(`the unpromised function of ${id} failed: ${messageOf(error)}`);
      }
    },

    async observe(context) {
      const warden = new Warden(context, needs, offline);
      const allowed = context.contract.sandbox.startup + context.budget.time + (needs.seconds ?? 0) * 1000;
      const work = async (): Promise<string> =>
        JSON.stringify(await briefly(() => own.observe(ownContext(context, warden)))) ?? 'null';
      const text = await within(work(), Math.min(allowed, LONGEST_TIMER)).finally(() => warden.close());
      // A refusal stands even if the module caught it.
      if (warden.refusal) throw warden.refusal;
      if (text === null) throw new Error(`its observe was still running after ${allowed / 1000} s`);
      if (text.length > MOST_BYTES) throw new Error('its observation is larger than 1 MiB');
      return { answered: warden.answered, observed: JSON.parse(text) as Json };
    },

    redact: (observation) => mapStrings(observation, hideKnown),

    judge({ answered, observed }, contract) {
      const returned: unknown = briefly(() => own.judge(structuredClone(observed), structuredClone(contract)));
      if (returned instanceof Promise) returned.catch(() => 'a promise is no judgement, whatever becomes of it');
      const judgement = soundJudgement(returned);
      if (judgement.verdict !== 'pass' || answered === true) return judgement;
      return inconclusive(
        'the judge said pass, but no launch of this check was answered completely in the sandbox',
        'Make the attempt with context.ask(steps), and keep it within the time limit.',
      );
    },
  };
}
