import { step } from '../../../probe/steps.ts';
import type { Fields } from '../../../probe/transcript.ts';
import type { Context } from '../../views.ts';

/** What the probe says about itself in a shared launch. */
export async function askSelf({ shared }: Context<'shared'>): Promise<Fields | undefined> {
  const self = step.self();
  return (await shared.ask([self])).transcript.of(self)?.fields;
}
