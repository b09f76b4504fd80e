// Starts one host process, without a shell, and never waits for whoever inherits its pipes.
// It uses Node's own spawn: a run starts hundreds, and the first before execa would have loaded.
import { type ChildProcess, spawn as spawnChild } from 'node:child_process';
import type { Readable } from 'node:stream';
import { codeOf } from '../base/errors.ts';
import type { Exit } from '../base/exit.ts';
import { redactWords } from '../base/secrets/redact.ts';

/** What a caller holds: one process, or a request to a service. */
export interface Launched {
  /** Null for a request. Checks of what a launcher passes on, or of its crash, then do not apply. */
  pid: number | null;
  stdout: Readable | null;
  stderr: Readable | null;
  exited: Promise<Exit>;
  /** For a request, any signal gives it up and settles `exited`. */
  signal(signal: NodeJS.Signals): void;
  /** How a caller cancels, where that is not by a signal. `perform` says whether the service accepted it. */
  cancel?: { how: string; perform(): Promise<boolean> };
  /** Why the harness removes it when it ends, if it does. That earns no pass. */
  tidied?: string | undefined;
  /** The addresses that the service has given to this sandbox alone. */
  addresses?(): string[];
  /** By what they are: the files that the service has made for this sandbox alone, under paths that no other has. */
  files?: Record<string, string>;
}

export interface SpawnOptions {
  cwd: string;
  environment: Record<string, string | undefined>;
  descriptors?: number[];
  input?: Readable;
}

const REASONS: Record<string, string> = { ENOENT: 'no such program', EACCES: 'not executable' };

function unstarted(program: string, error: unknown): Exit {
  const code = codeOf(error) ?? 'unknown error';
  return { code: null, signal: null, problem: `cannot start ${redactWords([program])}: ${REASONS[code] ?? code}` };
}

export function spawn([program = '', ...args]: string[], options: SpawnOptions): Launched {
  let child: ChildProcess;
  try {
    child = spawnChild(program, args, {
      cwd: options.cwd,
      env: options.environment,
      stdio: [options.input ? 'pipe' : 'ignore', 'pipe', 'pipe', ...(options.descriptors ?? [])],
      // A session of its own keeps a wrapper's `kill 0` away from us. sudo ties its ticket to the terminal.
      detached: !/(^|\/)sudo$/.test(program),
    });
  } catch (error) {
    // Some refusals, such as a command line that is too long, are thrown and not emitted.
    return { pid: null, stdout: null, stderr: null, exited: Promise.resolve(unstarted(program, error)), signal() {} };
  }
  for (const stream of [child.stdin, child.stdout, child.stderr]) stream?.on('error', () => 'the stream ends here');
  if (child.stdin) options.input?.pipe(child.stdin);
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => resolve({ code, signal, problem: null }));
    // Once it runs, an error is only a signal that was refused, as for a launcher behind sudo.
    child.on('error', (error) => child.pid === undefined && resolve(unstarted(program, error)));
  });
  return {
    pid: child.pid ?? null,
    stdout: child.stdout ?? null,
    stderr: child.stderr ?? null,
    exited,
    signal: (signal) => void (child.pid && child.kill(signal)),
  };
}
