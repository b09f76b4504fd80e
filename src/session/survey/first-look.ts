// What the host sees while the survey's probe waits.
import type { Description } from '../../backends/backend.ts';
import { messageOf } from '../../base/errors.ts';
import type { MountEntry } from '../../base/mount-table.ts';
import { now } from '../../base/time.ts';
import { hostMounts } from '../../host/procfs.ts';
import { step } from '../../probe/steps.ts';
import type { Reply } from '../../probe/transcript.ts';
import { linksIn } from '../inventory/links.ts';
import type { Questions } from '../inventory/readings.ts';
import type { Session } from '../session.ts';
import type { Arrival } from './arrive.ts';
import { mayBeCarried } from './carried.ts';
import { lookFromOutside, type Outside } from './outside.ts';
import { type Newcomer, newcomersIn } from './transient.ts';

export interface FirstLook {
  outside: Outside | null;
  description: Description | null;
  /** Why the engine gave no description, if it was asked and failed. */
  engineProblem: string | null;
  /** The host's links, where the sandbox has any of its own. */
  hostLinks: Reply | null;
  hostMounts: { before: MountEntry[]; during: MountEntry[] };
  newcomers: Newcomer[];
  mayBeCarried: boolean;
  /** Nothing was heard or seen of the probe until its job was over. */
  repliesLate: boolean;
  startupMs: number;
}

async function linksAround(session: Session, pid: number): Promise<Reply | null> {
  const links = step.links(pid);
  return (await session.startOnHost([links]).finished()).transcript.of(links);
}

/** `before` are the host's mounts from before the launch. */
export async function lookFirst(
  session: Session,
  asked: Questions,
  before: MountEntry[],
  arrival: Arrival,
): Promise<FirstLook> {
  const { job } = arrival;
  // If the launcher holds output back until the job is over, the probe's wait has run out and is no part of start-up.
  const waited = job.transcript.of(arrival.hold) ? Number(arrival.hold.args[1]) : 0;
  const startupMs = Math.max(0, Math.round(now() - job.launchedAt - waited));
  const probe = await job.waiter();
  const outside = probe && lookFromOutside(job, probe, session.watch);
  const during = hostMounts();
  const newcomers = newcomersIn(outside?.mounts ?? [], before, during, arrival.launchedAt);
  // A sandbox whose output comes late may have links that it has not told of yet.
  const linked = probe && !outside?.sharesNetwork && linksIn(job.transcript.of(asked.links), null)?.length !== 0;
  const hostLinks = linked ? await linksAround(session, probe.pid) : null;
  const answer = await session.backend
    .describe(job.tag, outside ?? { direct: false, existing: false })
    .catch(messageOf);
  return {
    outside,
    ...(typeof answer === 'string'
      ? { description: null, engineProblem: answer }
      : { description: answer, engineProblem: null }),
    hostLinks,
    hostMounts: { before, during },
    newcomers,
    mayBeCarried: !outside && !arrival.delivery.probe.interpreted && (await mayBeCarried(session, job)),
    repliesLate: waited > 0,
    startupMs,
  };
}
