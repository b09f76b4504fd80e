// Which engine a command line talks to. Its socket is used only when it is certainly that engine's.
import { accessSync, constants, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expand } from '../../contract/placeholders.ts';
import { describePrefix, type EngineCommand } from './command-line.ts';

export interface Client {
  client: string[];
  environment: Record<string, string>;
}

/** How to reach an engine: its socket, or else the user's own client. */
export type EngineAddress = { socket: string } | Client;

type Environment = Record<string, string | undefined>;

const DEFAULT_HOST = 'unix:///var/run/docker.sock';

export const ENGINE_VARIABLE =
  /^(DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY|TLS)|CONTAINER_(HOST|CONNECTION)|CONTAINERS_STORAGE_CONF)$/;

/** Null for the default one. */
function contextOf(environment: Environment): string | null {
  let context = environment.DOCKER_CONTEXT;
  if (!context && !environment.DOCKER_HOST) {
    try {
      const file = join(environment.DOCKER_CONFIG ?? join(homedir(), '.docker'), 'config.json');
      context = (JSON.parse(readFileSync(file, 'utf8')) as { currentContext?: string }).currentContext;
    } catch {
      return null;
    }
  }
  return context && context !== 'default' ? context : null;
}

/** The socket that a plain `docker` would use, if it is local and ours to open. */
function localSocket(environment: Environment = process.env): string | null {
  const path = /^unix:\/\/(\/.+)$/.exec(environment.DOCKER_HOST || DEFAULT_HOST)?.[1];
  if (!path || contextOf(environment)) return null;
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return path;
  } catch {
    return null;
  }
}

/** The current context is written down, since it may be another by the time of `clean`. */
function choosing(environment: Environment): Record<string, string> {
  const relevant = Object.entries(environment).filter(([name]) => ENGINE_VARIABLE.test(name));
  const pinned = environment.DOCKER_HOST ? {} : { DOCKER_CONTEXT: contextOf(environment) ?? 'default' };
  return { ...Object.fromEntries(relevant), ...pinned } as Record<string, string>;
}

/** The engine that a `docker` in a wrapper would reach, if there is a sign of one. */
export function ambientAddress(): EngineAddress | null {
  const socket = localSocket();
  if (socket) return { socket };
  const named = contextOf(process.env) || /^(tcp|ssh):/.test(process.env.DOCKER_HOST ?? '');
  return named ? { client: ['docker'], environment: choosing(process.env) } : null;
}

export const ENGINES = ['docker', 'podman'] as const;
export type EngineName = (typeof ENGINES)[number];

/** The one on PATH, as the caller's shell would use it. */
export const clientFor = (program: EngineName): Client => ({ client: [program], environment: choosing(process.env) });

export function clientOf(command: EngineCommand, values: Record<string, string>): Client {
  const { sudo, environment } = describePrefix(expand(command.prefix, values));
  return {
    client: [...sudo, ...expand(command.client, values)],
    environment: choosing({ ...process.env, ...environment }),
  };
}

export function engineAddress({ program }: EngineCommand, client: Client): EngineAddress {
  const socket = program === 'docker' && client.client.length === 1 && localSocket(client.environment);
  return socket ? { socket } : client;
}
