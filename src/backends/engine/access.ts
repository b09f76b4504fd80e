import type { Json } from '../../evidence/report.ts';

/** The parts of `docker inspect` that are read by name. */
export interface Inspection {
  Id: string;
  Image: string;
  Created: string;
  AppArmorProfile?: string;
  HostsPath?: string;
  HostnamePath?: string;
  ResolvConfPath?: string;
  Mounts?: { Type: string; Name?: string; Source?: string; Destination: string }[] | null;
  Config: { Image?: string; Env?: string[] | null } & Record<string, Json | undefined>;
  HostConfig: { LogConfig?: { Type?: string; Config?: Record<string, string> | null } } & Record<
    string,
    Json | undefined
  >;
}

/** An engine, for observing and cleaning up. Launching is left to the user's own client. */
export interface EngineAccess {
  version(): Promise<string>;
  list(): Promise<{ id: string; command: string }[]>;
  inspect(id: string): Promise<Inspection>;
  /** Counts the log's bytes without keeping them. */
  logSize(id: string): Promise<number>;
  remove(id: string): Promise<void>;
}

export const ENGINE_TIMEOUT = 15_000;
