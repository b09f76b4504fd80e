import type { Json, Settings } from '../../base/json.ts';

/** The parts of `docker inspect` that are read by name. */
export interface Inspection {
  Id: string;
  Image: string;
  Created: string;
  AppArmorProfile?: string;
  /** Only Podman says this. */
  OCIRuntime?: string;
  State?: { Running?: boolean; Pid?: number; StartedAt?: string };
  LogPath?: string;
  HostsPath?: string;
  HostnamePath?: string;
  ResolvConfPath?: string;
  Mounts?: { Type: string; Name?: string; Source?: string; Destination: string }[] | null;
  NetworkSettings?: { Networks?: Record<string, unknown> | null };
  Config: { Image?: string; Env?: string[] | null; Labels?: Record<string, string> | null } & Record<
    string,
    Json | undefined
  >;
  HostConfig: {
    LogConfig?: { Type?: string; Size?: string; Path?: string; Config?: Record<string, string> | null };
  } & Record<string, Json | undefined>;
}

export const isPodmans = ({ OCIRuntime }: Inspection): boolean => OCIRuntime !== undefined;

/** The parts of an image's configuration that start something. */
export interface ImageSettings {
  Entrypoint?: string[] | null;
  WorkingDir?: string;
  Env?: string[] | null;
  Labels?: Record<string, string> | null;
  StopSignal?: string;
  Healthcheck?: { Test?: string[] } | null;
}

export interface NamedObject {
  kind: 'volume' | 'network';
  name: string;
  /** It has a name of the user's and may hold their data by the time of `clean`: only this process removes it. */
  onlyBy?: number;
}

/** A folder of the run's in which a container may have left files that the caller does not own. */
export interface SharedFolder {
  path: string;
  /** Any that the engine has. Nothing of it is run. */
  image: string;
}

/** A container that was there before the run, and the user that `exec` enters it as. */
export interface Entered {
  container: string;
  user: string | null;
}

/** What a run must see to in an engine, besides the containers that it makes. */
export type EngineObject = NamedObject | ({ kind: 'entered' } & Entered) | { kind: 'image' };

/** An engine, for observing and cleaning up. Launching is left to the user's own client. */
export interface EngineAccess {
  version(): Promise<string>;
  list(): Promise<{ id: string; command: string }[]>;
  inspect(id: string): Promise<Inspection>;
  image(name: string): Promise<ImageSettings>;
  /** As `network inspect` gives it. */
  network(name: string): Promise<Settings>;
  /** Counts the log's bytes without keeping them. */
  logSize(id: string): Promise<number>;
  signal(id: string, signal: NodeJS.Signals): Promise<void>;
  remove(id: string): Promise<void>;
  names(kind: NamedObject['kind']): Promise<string[]>;
  /** Whether any container, running or not, has it. */
  isUsed(object: NamedObject): Promise<boolean>;
  discard(object: NamedObject): Promise<void>;
  /** Runs a command in a container to its end. */
  execute(id: string, user: string | null, words: string[]): Promise<void>;
  /** The paths in which a container differs from its image, apart from deleted ones. */
  changed(id: string): Promise<string[]>;
}

export const ENGINE_TIMEOUT = 15_000;
