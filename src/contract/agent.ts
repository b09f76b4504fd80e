// A coding agent in the contract.

import type { Root, SandboxSection } from './document-parts.ts';
import { HOSTED_KINDS } from './hosted-types.ts';
import { AGENT_NAMES, PROMISES } from './names.ts';
import type { AgentSettings, SandboxSettings } from './types.ts';
import * as read from './values.ts';

/** Nothing runs the words. They are shown, and searched for secrets. */
export const agentSandbox = (agent: AgentSettings): Pick<SandboxSettings, 'agent' | 'command'> => ({
  agent,
  command: [agent.name, ...agent.flags],
});

export function resolveAgent(
  root: Root,
  sandbox: SandboxSection,
  knownIds: string[],
): ReturnType<typeof agentSandbox> | undefined {
  if (!sandbox.has('agent')) return undefined;
  const other = (['command', ...HOSTED_KINDS, 'language', 'probe'] as const).find((key) => sandbox.has(key));
  if (other) sandbox.report(other, `give either agent or ${other}, not both`, true);
  if (root.has('supervisor'))
    root.report(
      'supervisor',
      'an agent is its own supervisor, and none of your programs is on hand where it runs; leave this out',
      true,
    );
  const section = sandbox.section('agent', 'name');
  const name = AGENT_NAMES.find((one) => one === section.values.name);
  if (!name) sandbox.report('agent', `name one of ${AGENT_NAMES.join(', ')}`);
  const promises = section.list('promises', read.oneOf('check or promise', [...PROMISES, ...knownIds]));
  return name && agentSandbox({ name, flags: section.list('flags', read.text), promises });
}
