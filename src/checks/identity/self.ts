import { step } from '../../probe/steps.ts';
import type { Fields } from '../../probe/transcript.ts';
import type { Context } from '../check.ts';

/** What the probe says about itself in a shared launch. */
export async function askSelf({ ask }: Context): Promise<Fields | undefined> {
  const self = step.self();
  return (await ask([self])).transcript.of(self)?.fields;
}
