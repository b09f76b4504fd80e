// Real paths get a stat and an access test, and no more. Landlock and AppArmor do not show in those,
// so a planted stand-in is tried for real beside them.

import { CANARY_FILE } from '../../../base/names.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { Fields, Reply } from '../../../probe/transcript.ts';
import { type Attempt, answered, type Trial } from '../../trial.ts';
import { listed } from '../../verdicts.ts';
import type { Context } from '../../views.ts';

export interface Statuses {
  /** Null if the probe did not answer. */
  of(path: string): Fields | null;
  /** Why the tests cannot be trusted: the workload's AppArmor profile, or a write to the stand-in that was refused. */
  doubt: 'profile' | 'refusal' | null;
  /**
   * Turns what the tests found into a trial. Where they cannot be trusted, a finding becomes a gap. `shown` is what a
   * stand-in for the finding showed, if one was tried, and that decides.
   */
  trial(attempts: Attempt[], shown?: (key: string) => boolean | undefined): Trial;
  /** The reply to a further step. */
  reply(step: Step): Reply | null;
}

/** The engines' own profiles, and Ubuntu's for the programs that make user namespaces, leave files and sockets alone. */
const OPEN_PROFILE =
  /^((docker|containers)-default|cri-containerd|(bwrap|unpriv_bwrap|unprivileged_userns|unconfined)$)/;

/** A label may stack several profiles, and each of them applies. */
export function restrictsPaths(label: string | null): boolean {
  const stack = /^(.*) \((?:enforce|mixed|kill)\)/.exec(label ?? '')?.[1];
  return stack?.split('//&').some((profile) => !OPEN_PROFILE.test(profile)) ?? false;
}

export async function testAccess(
  context: Context<'shared' | 'planting'>,
  paths: string[],
  further: Step[] = [],
): Promise<Statuses> {
  const { folder } = context.runner.canaries.plantPrivately();
  const standIn = `${folder}/${CANARY_FILE}`;
  const [test, write] = [step.stat(standIn), step.append(standIn, '.')];
  const stats = new Map([...new Set(paths)].map((path) => [path, step.stat(path)]));
  const { transcript } = await context.shared.ask([...stats.values(), ...further, test, write]);
  const overruled =
    Boolean(transcript.of(test)?.fields.access?.includes('w')) && transcript.outcome(write) === 'EACCES';
  const doubt = restrictsPaths(context.inventory.identity.profile) ? 'profile' : overruled ? 'refusal' : null;
  return {
    doubt,
    of: (path) => transcript.of(stats.get(path) ?? step.stat(path))?.fields ?? null,
    reply: (one) => transcript.of(one),
    trial(attempts, shown) {
      const controls = [answered(transcript, write)];
      const open = attempts.filter(({ happened, key }) => happened && !(shown?.(key) ?? doubt === null));
      if (open.length === 0) return { attempts, controls, gaps: [] };
      const what = `${listed(open.map(({ target }) => target))} passed an access test, but a security module that such tests ignore is in force`;
      return {
        attempts: attempts.filter((attempt) => !open.includes(attempt)),
        controls,
        gaps: [{ what, next: 'Hide these paths from the sandbox as well.' }],
      };
    },
  };
}

export const allows = (status: Fields | null, right: 'r' | 'w'): boolean => Boolean(status?.access?.includes(right));

/** Also where the workload owns it, and so can give itself the right. */
export const mayGain = (status: Fields | null, right: 'r' | 'w'): boolean =>
  allows(status, right) || status?.owned === '1';

export const describeStatus = (status: Fields | null): string =>
  status ? (status.absent ?? `${status.kind} ${status.access || 'closed'}`) : 'no answer';
