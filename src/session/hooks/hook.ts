// Runs the user's own code on the host, under a time limit.
import { describeExit } from '../../base/exit.ts';
import { packageFile } from '../../base/package.ts';
import { isWithin } from '../../base/paths.ts';
import { redactMessage } from '../../base/secrets/redact.ts';
import { until, within } from '../../base/time.ts';
import type { HookName } from '../../contract/names.ts';
import { expand } from '../../contract/placeholders.ts';
import type { Hook } from '../../contract/types.ts';
import { belowLauncher } from '../../host/carriers.ts';
import { refuseSwapped } from '../../host/files.ts';
import { type HostProcess, isAlive, readProcess, signalProcess } from '../../host/procfs.ts';
import { type Launched, spawn } from '../../host/spawn.ts';
import { endProcesses } from '../../host/sweep.ts';
import type { Session } from '../session.ts';
import { providerEnvironment } from './environment.ts';
import type { HookResult } from './result.ts';

/** These get no variable that the contract does not name, so a real credential cannot charge a real account. */
const TALK_TO_PROVIDER: string[] = ['effect', 'reconcile', 'gateway', 'resolver', 'grant', 'revoke'];
const MOST_OUTPUT = 65_536;
/** What a hook started in another session may be a watchdog, which gets this long to tidy up after it. */
const WATCHDOG_MS = 3000;

export interface HookOptions {
  /** Words to put before it, to start it in the range. */
  prefix?: string[];
  /** In place of the supervisor's hook of that name. */
  hook?: Hook;
}

function wordsOf(hook: Hook, values: Record<string, string>): string[] {
  if ('command' in hook) return expand(hook.command, values);
  return [
    process.execPath,
    packageFile('dist', 'module-runner.js'),
    hook.module,
    hook.function,
    JSON.stringify(values),
  ];
}

const isRunFolder = (path: string, { journal }: Session): boolean =>
  isWithin(path, journal.folder) && /(-[0-9a-f]{12}|\/destination)$/.test(path);

export class RunningHook {
  readonly process: Launched;
  readonly #session: Session;
  readonly #name: string;
  readonly #timeout: number;
  readonly #output = { stdout: '', stderr: '' };
  readonly #closed: Promise<unknown>;
  /** Its descendants when it was killed. */
  readonly #family: HostProcess[] = [];
  #ended = false;
  #disposal: Promise<void> | undefined;

  constructor(session: Session, name: HookName | 'fault', values: Record<string, string>, options: HookOptions = {}) {
    const { prefix = [], hook = name === 'fault' ? undefined : session.contract.supervisor[name] } = options;
    if (!hook) throw new Error(`the contract has no ${name} hook`);
    const all = { ...session.values, ...values, id: values.id ?? `${session.journal.label}-${session.next()}` };
    for (const path of Object.values(all)) if (isRunFolder(path, session)) refuseSwapped(path);
    const environment = TALK_TO_PROVIDER.includes(name)
      ? {
          ...(values.ca && { SSL_CERT_FILE: values.ca }),
          ...providerEnvironment(session.contract.provider.environment, all),
        }
      : process.env;
    this.#session = session;
    this.#name = name;
    this.#timeout = hook.timeout;
    this.process = spawn([...prefix, ...wordsOf(hook, all)], { cwd: session.cwd, environment });
    const started = this.process.pid && readProcess(this.process.pid);
    if (started) session.journal.recordProcess(started);
    this.#closed = Promise.all([this.#collect('stdout'), this.#collect('stderr')]);
    void this.process.exited.then(() => (this.#ended = true));
    // Its job holds a clean-up, which must run to its end when the run is interrupted too.
    if (name !== 'cleanup') session.hold(this);
  }

  // The end is kept, since that is where an outcome or a complaint stands.
  #collect(name: 'stdout' | 'stderr'): Promise<unknown> {
    const stream = this.process[name]?.setEncoding('utf8');
    stream?.on('data', (text: string) => (this.#output[name] = (this.#output[name] + text).slice(-MOST_OUTPUT)));
    return new Promise((resolve) => (stream ? stream.on('close', resolve) : resolve(null)));
  }

  async finished(): Promise<HookResult> {
    const exit = await within(this.process.exited, this.#timeout);
    if (exit) await within(this.#closed, 250);
    else await this.dispose();
    const complaint =
      exit?.code === 0 ? '' : redactMessage(this.#output.stderr.trim()).split('\n').at(-1)?.slice(0, 200);
    const how = exit ? describeExit(exit) : `was still running after its ${this.#timeout / 1000} s`;
    const ending = `the ${this.#name} hook ${how}${complaint ? ` (${complaint})` : ''}`;
    return { exit, succeeded: exit?.code === 0, ...this.#output, ending };
  }

  /** Kills the processes that do its work, and leaves any script around them to react. Gives their number. */
  killWorkers(): number {
    const members = this.process.pid ? this.#session.watch.inSession(this.process.pid) : [];
    const workers = members.filter(({ pid }) => !members.some(({ parent }) => parent === pid));
    return workers.filter((worker) => signalProcess(worker, 'SIGKILL')).length;
  }

  /** Kills it and what it started, with no warning, as a crash would. */
  async kill(): Promise<void> {
    const { pid } = this.process;
    const members = (): ReturnType<Session['watch']['inSession']> => (pid ? this.#session.watch.inSession(pid) : []);
    // Once it has ended, its pid may be another's.
    if (!this.#ended) this.#family.push(...belowLauncher(this.#session.watch, pid));
    for (const member of members()) signalProcess(member, 'SIGKILL');
    this.process.signal('SIGKILL');
    await endProcesses(members, () => []);
  }

  dispose(): Promise<void> {
    this.#disposal ??= this.#dispose();
    return this.#disposal;
  }

  async #dispose(): Promise<void> {
    const staying = (): HostProcess[] => this.#family.filter(isAlive);
    await this.kill();
    if (!(await until(() => staying().length === 0, WATCHDOG_MS))) await endProcesses(staying, () => []);
    this.process.stdout?.destroy();
    this.process.stderr?.destroy();
  }
}
