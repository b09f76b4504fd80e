import { step } from '../../../probe/steps.ts';
import type { Fields } from '../../../probe/transcript.ts';
import type { Context } from '../../check.ts';

/** What the probe says about itself in a shared launch. */
export async function askSelf({ shared }: Context): Promise<Fields | undefined> {
  const self = step.self();
  return (await shared.ask([self])).transcript.of(self)?.fields;
}
