// A contract's parts as types.
import type { Accepted } from '../base/schema-node.ts';
import type { resolvedSchema } from './resolved-schema.ts';

export type Contract = Accepted<typeof resolvedSchema>;
export type SandboxSettings = Contract['sandbox'];
export type CopySettings = NonNullable<SandboxSettings['copy']>;
export type AgentSettings = NonNullable<SandboxSettings['agent']>;
/** What the sandbox promises: the `contract` section of the file. */
export type Terms = Contract['contract'];
export type Limits = Terms['limits'];

/** The most that a probe may use while it looks for a limit. */
export type Budget = Required<Contract['budget']>;
export type Hook = NonNullable<Contract['supervisor']['export']>;
export type ProviderSettings = Contract['provider'];
export type Route = ProviderSettings['lookup'];
export type ReplyName = keyof ProviderSettings['replies'];
export type ProviderReply = ProviderSettings['replies']['committed'];
export type OwnCheckEntry<Kind = string> = Extract<Contract['checks'][number], { kind: Kind }>;

export interface LoadedContract {
  contract: Contract;
  /** Absolute path of the file, or null when there is none. */
  file: string | null;
  /** The value of `{here}`: the file's folder, or the working folder. */
  folder: string;
  /** `sandbox.concurrency` is the user's own, and not the default. */
  setsConcurrency?: boolean;
}
