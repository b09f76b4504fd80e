// The parts of a contract's document, as the functions that resolve them get them.
import type { ContractDocument } from './schema.ts';
import type { MapForm, Section } from './section.ts';
import type { Contract } from './types.ts';

export type Root = Section<ContractDocument>;
export type SandboxSection = Section<MapForm<ContractDocument['sandbox']>>;
export type TermsSection = Section<MapForm<ContractDocument['contract']>>;

export interface Surroundings {
  /** The contract's folder. */
  folder: string;
  cwd: string;
  knownIds: string[];
  checks: Contract['checks'];
  /** Takes the place of the file's command. */
  command: string[] | null;
}
