// The survey finds the effective configuration. It gathers, and then concludes with no further look.
import type { Session } from '../session.ts';
import { conclude } from './conclude.ts';
import { type FirstLaunch, gather } from './gather.ts';

export type Survey = FirstLaunch & ReturnType<typeof conclude>;

export async function survey(session: Session, { mayKill = false } = {}): Promise<Survey | { problem: string }> {
  const launch = await gather(session, mayKill);
  return 'problem' in launch ? launch : { ...launch, ...conclude(launch.gathered) };
}
