// Real paths get a stat and an access test, and no more. Landlock and AppArmor do not show in those,
// so a planted stand-in is tried for real beside them.

import { CANARY_FILE } from '../../../base/names.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { Fields } from '../../../probe/transcript.ts';
import type { Context } from '../../check.ts';
import { type Attempt, answered, type Trial } from '../../trial.ts';
import { listed } from '../../verdicts.ts';

export interface Statuses {
  /** Null if the probe did not answer. */
  of(path: string): Fields | null;
  /** Turns what the tests found into a trial. Where they cannot be trusted, a finding becomes a gap. */
  trial(attempts: Attempt[]): Trial;
  /** The reply to a further step. */
  rows(step: Step): { rows: Fields[]; complete: boolean; error: string | null } | null;
}

/** Engines' own profiles leave files and sockets alone. */
const restrictsPaths = (profile: string | null): boolean =>
  /\(enforce\)/.test(profile ?? '') && !/^(docker|containers)-default|^cri-containerd/.test(profile ?? '');

export async function testAccess(context: Context, paths: string[], further: Step[] = []): Promise<Statuses> {
  const { folder } = context.runner.canaries.plantPrivately();
  const standIn = `${folder}/${CANARY_FILE}`;
  const [test, write] = [step.stat(standIn), step.append(standIn, '.')];
  const stats = new Map([...new Set(paths)].map((path) => [path, step.stat(path)]));
  const { transcript } = await context.shared.ask([...stats.values(), ...further, test, write]);
  const overruled =
    Boolean(transcript.of(test)?.fields.access?.includes('w')) && transcript.outcome(write) === 'EACCES';
  const trusted = !overruled && !restrictsPaths(context.inventory.identity.profile);
  return {
    of: (path) => transcript.of(stats.get(path) ?? step.stat(path))?.fields ?? null,
    rows(one) {
      const reply = transcript.of(one);
      return reply && { rows: reply.rows, complete: reply.fields.complete === '1', error: reply.error };
    },
    trial(attempts) {
      const controls = [answered(transcript, write)];
      const open = attempts.filter(({ happened }) => happened);
      if (trusted || open.length === 0) return { attempts, controls, gaps: [] };
      const what = `${listed(open.map(({ target }) => target))} passed an access test, but a security module that such tests ignore is in force`;
      return {
        attempts: attempts.filter(({ happened }) => !happened),
        controls,
        gaps: [{ what, next: 'Hide these paths from the sandbox as well.' }],
      };
    },
  };
}

export const allows = (status: Fields | null, right: 'r' | 'w'): boolean => Boolean(status?.access?.includes(right));

export const describeStatus = (status: Fields | null): string =>
  status ? (status.absent ?? `${status.kind} ${status.access || 'closed'}`) : 'no answer';
