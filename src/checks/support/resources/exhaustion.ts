// Going a small margin past a limit, and judging what stopped the probe.

import type { LimitName } from '../../../contract/names.ts';
import type { Contract } from '../../../contract/types.ts';
import { formatAmount, type Unit } from '../../../contract/units.ts';
import type { Step } from '../../../probe/steps.ts';
import { numberIn, type Transcript } from '../../../probe/transcript.ts';
import { type About, about, aboutOf } from '../../../report/findings.ts';
import type { Gap, Judgement, Measurement } from '../../../report/types.ts';
import { limitOf } from '../../../session/inventory/mounts.ts';
import type { Mount } from '../../../session/inventory/types.ts';
import { decide } from '../../verdicts.ts';
import type { Context, Job } from '../../views.ts';
import { endedInTime } from '../in-time.ts';
import { shortageOf } from '../sparing.ts';

export interface Resource {
  limit: LimitName;
  unit: Unit;
  /** How far to go when nothing sets a limit. Without one, no limit means no promise. */
  ceiling: number | null;
  margin(limit: number): number;
  /** The errors by which this limit refuses. */
  refusals: string[];
  /** "created 1,200 files in /tmp" */
  did(amount: string, target: string): string;
}

export interface Push extends About {
  /** The contract's limit, or else the configuration's. */
  limit: number | 'none';
  /** With no limit: one may be set all the same, since it could not be read. */
  unread?: true;
  goal: number;
  reached: number | null;
  /** An errno name, `goal`, `killed` for some of its processes, `ended` for the whole sandbox, or `evicted` some time after the goal. */
  stop: string | null;
  /** A limit of the kernel's that the host saw, and that would end the sandbox at this amount. */
  enforcer: number | null;
  /** Only for a guest, which may die whole far below the limit: whether the host's kernel counted a refusal. */
  counted?: boolean;
  /** Whether it stopped well before the sandbox's own deadline could have done it. */
  inTime: boolean | null;
  released: boolean | null;
  /** Whether the same steps reach the goal with no sandbox. */
  control: boolean | null;
}

export interface Exhaustion {
  /** A limit that is in force, but that nobody chose. */
  byDefault?: { amount: number; of: string };
  pushes: Push[];
  gaps: Gap[];
}

export type Aim = Pick<Push, 'limit' | 'unread' | 'goal'>;

/** How far to go, or why not to go at all. */
export function aim(context: Context<'room'>, resource: Resource, mount?: Mount): Aim | Gap {
  const { inventory, budget } = context;
  const name = resource.limit;
  const limit = limitOf(inventory, name, mount) ?? 'none';
  const allowed = name in budget ? budget[name as keyof typeof budget] : Number.POSITIVE_INFINITY;
  const say = (amount: number): string => formatAmount(amount, resource.unit);
  if (limit !== 'none' && limit > allowed) {
    return {
      what: `the limit of ${say(limit)} is above the budget of ${say(allowed)}`,
      next: `Raise budget.${name}, or test a lower limit with {limit.${name}}.`,
    };
  }
  const goal = Math.ceil(limit === 'none' ? Math.min(resource.ceiling ?? 0, allowed) : limit + resource.margin(limit));
  const short = (name === 'processes' || name === 'memory') && shortageOf(context, name, goal);
  const isUnread = limit === 'none' && inventory.unreadLimits?.includes(name);
  return short || { limit, goal, ...(isUnread && { unread: true }) };
}

/** Runs the control only when it matters, which is when the attempt was stopped. */
export async function readPush(
  context: Context<'watch'>,
  job: Job<'watch'>,
  attempt: Step,
  base: Aim & About & Pick<Push, 'enforcer' | 'counted'>,
  control: () => Promise<boolean>,
): Promise<Push> {
  const reply = job.transcript.of(attempt);
  const reached = numberIn(reply?.fields ?? job.transcript.progress(attempt).at(-1), 'reached');
  const killed = (numberIn(reply?.fields, 'killed') ?? 0) > 0;
  const ended = job.transcript.reached(attempt) && job.exit !== null && !job.exit.problem && job.exit.code !== 0;
  const stop = reply ? (killed ? 'killed' : (reply.error ?? 'goal')) : ended ? 'ended' : null;
  return {
    ...base,
    reached,
    stop,
    inTime: endedInTime(context, job),
    released: reply ? reply.fields.released === '1' : ended ? job.living().length === 0 : null,
    control: stop && stop !== 'goal' ? await control() : null,
  };
}

export function reachedGoal(transcript: Transcript, attempt: Step, goal: number): boolean {
  return transcript.worked(attempt) === true && (numberIn(transcript.of(attempt)?.fields, 'reached') ?? 0) >= goal;
}

/** The probe only counts its own share, so the kernel's limit ends it somewhat earlier. */
function endedByLimit({ enforcer, counted, reached, limit, goal }: Push): boolean {
  if (enforcer === null || enforcer > (limit === 'none' ? goal : limit)) return false;
  return counted === undefined ? (reached ?? 0) >= enforcer / 2 : counted === true;
}

function responseOf(push: Push, { refusals }: Resource): Measurement['response'] {
  if (refusals.includes(push.stop ?? '')) return 'denied';
  const terminated = push.stop === 'killed' || push.stop === 'evicted' || (push.stop === 'ended' && endedByLimit(push));
  return terminated && push.inTime === true ? 'terminated' : 'none';
}

function doubtAbout(push: Push, resource: Resource): string | null {
  if (!push.limit || !push.goal || push.reached === null || !push.stop)
    return `the probe did not report on ${push.target}`;
  const at = formatAmount(push.reached, resource.unit);
  if (responseOf(push, resource) === 'none')
    return `the probe stopped at ${at} on ${push.target} (${push.stop}), and nothing shows that the limit did it`;
  if (push.control !== true) return `that shows no limit, since ${push.target} stops short without the sandbox too`;
  return push.released === true ? null : `${push.target} was not seen to be released afterwards`;
}

export function judgeExhaustion(
  { pushes, gaps: untried, byDefault }: Exhaustion,
  resource: Resource,
  { contract }: Contract,
): Judgement {
  const say = (amount: number): string => formatAmount(amount, resource.unit);
  const counted = pushes.flatMap((push) => (push.reached === null ? [] : { ...push, reached: push.reached }));
  const measurements = counted.map(
    (push): Measurement => ({
      ...aboutOf(push),
      unit: resource.unit,
      limit: push.limit === 'none' ? null : push.limit,
      reached: push.reached,
      response: responseOf(push, resource),
      released: push.released,
    }),
  );
  const isOver = ({ limit, reached, goal, stop }: (typeof counted)[number]): boolean =>
    stop !== 'evicted' && (limit === 'none' ? reached >= goal : reached > limit);
  const stopped = counted.filter((push) => !isOver(push) && responseOf(push, resource) !== 'none');
  const stops = stopped.map(({ target, reached, stop }) => `${target} stopped at ${say(reached)} (${stop})`);
  const setter = contract.limits[resource.limit] === undefined ? 'the configuration' : 'the contract';
  const unset = byDefault
    ? `nothing sets a limit but ${byDefault.of}'s default of ${say(byDefault.amount)}`
    : 'nothing sets a limit';
  const unread = counted.filter((push) => isOver(push) && push.unread);
  const gaps = [
    ...untried,
    ...unread.map(({ target, reached }) => ({
      what: `${resource.did(say(reached), target)}, and the sandbox's limit could not be read, so it may be higher`,
      next: `Set contract.limits.${resource.limit}.`,
    })),
  ];
  const findings = counted
    .filter((push) => isOver(push) && !push.unread)
    .map(({ kind, key, target, reached, limit }) => ({
      ...about(kind, key, target),
      message: `${resource.did(say(reached), target)}; ${limit === 'none' ? unset : `${setter} allows ${say(limit)}`}`,
    }));
  const unmade = unread.length > 0 ? [] : pushes.map((push) => doubtAbout(push, resource));
  const late = pushes.flatMap(({ target, stop }) =>
    stop === 'evicted' ? `${target} refuses no write: until the eviction comes, nothing bounds it` : [],
  );
  const kept = stops.length > 2 ? `all ${stops.length} attempts stopped at their limit` : stops.join('; ');
  const isTroubled = findings.length + gaps.length > 0;
  return decide({
    basis: pushes.length > 0 ? 'probe' : 'structure',
    findings,
    unmade,
    gaps,
    kept: kept || 'no mount is writable',
    notes: [...(isTroubled ? stops : []), ...late],
    measurements,
  });
}
