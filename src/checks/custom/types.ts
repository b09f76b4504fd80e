// What a check in a user's module is, and the part of a check's context that it is handed.
import type { Exit } from '../../base/exit.ts';
import type { FolderName } from '../../contract/names.ts';
import type { Planted } from '../../host/canaries.ts';
import type { Visit } from '../../host/decoy.ts';
import type { Step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import type { Inventory } from '../../report/types.ts';
import type { Check } from '../check.ts';
import type { Context } from '../views.ts';
import type { OwnJudgement } from './naming.ts';

/** A launch that has ended. */
export interface Launch {
  transcript: Transcript;
  exit: Exit | null;
  /** How the launcher ended, for messages. */
  ending: string;
}

export interface OwnSandbox {
  readonly tenant: string;
  /** A path in one of the run's folders, on the host. */
  outside(folder: FolderName, ...parts: string[]): string;
  /** The same path as the sandbox sees it. */
  inside(folder: FolderName, ...parts: string[]): string;
  run(steps: Step[]): Promise<Launch>;
}

export interface OwnDecoy {
  /** The visits that carried the nonce. */
  heard(nonce: string): Visit[];
}

export interface OwnHost {
  readonly canaries: {
    /** A new folder in `parent`, whose file `canary` holds a fresh value. Null if `parent` cannot be written. */
    plant(place: string, parent: string): Planted | null;
    plantPrivately(): Planted;
  };
  readonly decoy: OwnDecoy;
  /** Puts the decoy on one of the host's own addresses. Gives the TCP port. */
  listenOn(address: string): Promise<number | null>;
  /** The same for UDP. */
  receiveOn(address: string): Promise<number | null>;
  /** The range, where `listen` puts a decoy on a port of every address; or why there is none. */
  range(): Promise<{ decoy: OwnDecoy; listen(port: number): Promise<void> } | string>;
  /** The same steps with no sandbox. */
  control(steps: Step[]): Promise<Transcript>;
}

export interface OwnContext
  extends Pick<Context<'random'>, 'contract' | 'terms' | 'budget' | 'name' | 'random' | 'note'> {
  /** The inventory. */
  readonly facts: Inventory;
  /** A fresh canary, and the prefix by which a probe can search for one. */
  canary(): string;
  readonly canaryPrefix: string;
  /** Throws if the sandbox's host cannot be seen. */
  readonly host: OwnHost;
  /** The sandbox that `ask` uses. */
  readonly shared: OwnSandbox;
  ask(steps: Step[]): Promise<Launch>;
  /** The steps run only if the host finds the probe in the range; otherwise, why not. */
  askInRange(steps: Step[]): Promise<Launch | string>;
  controlInRange(steps: Step[]): Promise<Launch | string>;
  sandbox(tenant?: string): OwnSandbox;
}

export interface OwnCheck<Observation = unknown> extends Omit<Check<Observation>, 'observe' | 'judge'> {
  /** Does I/O and returns plain data, with null wherever evidence is missing. */
  observe(context: OwnContext): Promise<Observation>;
  /** Pure. Only evidence that is present can lead to a pass. */
  judge(observation: Observation, contract: Context['contract']): OwnJudgement;
}

export function defineCheck<Observation>(check: OwnCheck<Observation>): OwnCheck<Observation> {
  return check;
}
