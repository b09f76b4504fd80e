// Which engine a command line talks to. Its socket is used only when it is certainly that engine's.
import { accessSync, constants, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { EngineAddress } from '../backend.ts';
import { describePrefix, type EngineCommand } from './command-line.ts';

type Environment = Record<string, string | undefined>;

const DEFAULT_HOST = 'unix:///var/run/docker.sock';
export const ENGINE_VARIABLE = /^(DOCKER_(HOST|CONTEXT|CONFIG|CERT_PATH|TLS_VERIFY|TLS)|CONTAINER_(HOST|CONNECTION))$/;

function usesContext(environment: Environment): boolean {
  if (environment.DOCKER_CONTEXT) return environment.DOCKER_CONTEXT !== 'default';
  if (environment.DOCKER_HOST) return false;
  try {
    const file = join(environment.DOCKER_CONFIG ?? join(homedir(), '.docker'), 'config.json');
    const { currentContext } = JSON.parse(readFileSync(file, 'utf8')) as { currentContext?: string };
    return Boolean(currentContext) && currentContext !== 'default';
  } catch {
    return false;
  }
}

/** The socket that a plain `docker` would use, if it is local and ours to open. */
export function localSocket(environment: Environment = process.env): string | null {
  const path = /^unix:\/\/(\/.+)$/.exec(environment.DOCKER_HOST || DEFAULT_HOST)?.[1];
  if (!path || usesContext(environment)) return null;
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return path;
  } catch {
    return null;
  }
}

export function engineAddress(command: EngineCommand): EngineAddress {
  const prefix = describePrefix(command.prefix);
  const environment = { ...process.env, ...prefix.environment };
  const plain = command.program === 'docker' && command.client.length === 1 && prefix.sudo.length === 0;
  const socket = plain && localSocket(environment);
  if (socket) return { socket };
  const relevant = Object.entries(environment).filter(([name]) => ENGINE_VARIABLE.test(name));
  return {
    client: [...prefix.sudo, ...command.client],
    environment: Object.fromEntries(relevant) as Record<string, string>,
  };
}
