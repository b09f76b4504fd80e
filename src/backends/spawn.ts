// Starts one host process, without a shell, and never waits for whoever inherits its pipes.
import { execa, type Options } from 'execa';
import { codeOf } from '../errors.ts';
import type { Exit, Launched } from './backend.ts';

export interface SpawnOptions {
  cwd: string;
  environment: Record<string, string | undefined>;
  descriptors?: number[];
}

const REASONS: Record<string, string> = { ENOENT: 'no such program', EACCES: 'not executable' };

export function spawn([program = '', ...args]: string[], options: SpawnOptions): Launched {
  const child = execa(program, args, {
    cwd: options.cwd,
    env: options.environment,
    extendEnv: false,
    stdio: ['ignore', 'pipe', 'pipe', ...(options.descriptors ?? [])] as unknown as Options['stdio'],
    buffer: false,
    reject: false,
    forceKillAfterDelay: false,
    // A session of its own keeps a wrapper's `kill 0` away from us. sudo ties its ticket to the terminal.
    detached: !/(^|\/)sudo$/.test(program),
    cleanup: false,
  });
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve({ code, signal, problem: null }));
    void child.then((result) => {
      const code = codeOf(result) ?? 'unknown error';
      resolve({ code: null, signal: null, problem: `cannot start ${program}: ${REASONS[code] ?? code}` });
    });
  });
  return {
    pid: child.pid ?? null,
    stdout: child.stdout,
    stderr: child.stderr,
    exited,
    signal: (signal) => void (child.pid && child.kill(signal)),
  };
}
