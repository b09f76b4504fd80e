import { join } from 'node:path';
import type { Backend, EngineAddress, Launched } from '../backends/backend.ts';
import { selectBackend } from '../backends/index.ts';
import { spawn } from '../backends/spawn.ts';
import type { Redactor } from '../base/secrets/redactor.ts';
import { limitValues, mentions } from '../contract/placeholders.ts';
import type { Budget, Contract, LoadedContract } from '../contract/types.ts';
import { createFile } from '../host/files.ts';
import { binaryPath, copyProbe } from '../probe/binary.ts';
import { createPlan, type Plan, planWords } from '../probe/protocol.ts';
import type { Step } from '../probe/steps.ts';
import { step } from '../probe/steps.ts';
import { Canaries } from '../witnesses/canaries.ts';
import type { Carriage } from '../witnesses/carriers.ts';
import { ProcessWatch } from '../witnesses/process-watch.ts';
import { Relay } from '../witnesses/relay.ts';
import { withDescriptors } from './descriptors.ts';
import { EngineWatch } from './engine-watch.ts';
import { Job } from './job.ts';
import type { Journal } from './journal.ts';
import { type Swept, sweep } from './sweep.ts';

export interface SessionSetting {
  loaded: LoadedContract;
  command: string[];
  cwd: string;
  budget: Budget;
  /** The strings of a manifest that the command names. */
  templates: string[];
  node?: string;
}

export interface Disposable {
  dispose(): Promise<void> | void;
}

export interface JobOptions {
  /** Milliseconds after which every probe process ends by itself. The default is the budget's time. */
  lifetime?: number;
  /** Words to put before the launcher, to start it in the range. */
  prefix?: string[];
  /** A host file that the launcher inherits, open, as descriptor 7. */
  inherit?: string | undefined;
}

export class Session {
  readonly journal: Journal;
  readonly redactor: Redactor;
  readonly contract: Contract;
  readonly command: string[];
  readonly cwd: string;
  readonly budget: Budget;
  readonly backend: Backend;
  readonly watch = new ProcessWatch();
  readonly canaries: Canaries;
  readonly probeFolder: string;
  /** The canary that a broker holds for the provider. */
  readonly credential: string;
  /** Placeholders that are the same for every launcher and hook. */
  readonly values: Record<string, string>;
  /** The caller's environment, with a canary in it. */
  readonly environment: Record<string, string | undefined>;
  /** Set by the survey, if the host sees the sandbox only by the processes that carry it. */
  carriage: Carriage | null = null;
  readonly #held = new Set<Disposable>();
  readonly #templates: string[];
  #engine: EngineWatch | undefined;
  #count = 0;
  readonly #closing = new AbortController();

  constructor(journal: Journal, redactor: Redactor, { loaded, command, cwd, budget, templates, node }: SessionSetting) {
    this.journal = journal;
    this.redactor = redactor;
    this.contract = loaded.contract;
    this.command = command;
    this.#templates = templates;
    this.cwd = cwd;
    this.budget = budget;
    this.canaries = new Canaries(journal, cwd);
    this.environment = { ...process.env, [Canaries.VARIABLE]: this.canaries.inEnvironment };
    this.probeFolder = journal.newFolder('probe', 0o755);
    const probe = join(this.probeFolder, 'probe');
    copyProbe(probe);
    this.credential = this.canaries.fresh();
    const credential = join(journal.newFolder('credential', 0o711), 'credential');
    createFile(credential, this.credential, 0o644);
    this.values = {
      credential,
      state: journal.newFolder('state'),
      here: loaded.folder,
      node: process.execPath,
      probe,
      ...limitValues(this.contract.contract.limits),
    };
    this.backend = selectBackend({
      sandbox: this.contract.sandbox,
      command,
      cwd,
      folders: { cwd, here: loaded.folder },
      runId: journal.runId,
      journal,
      node: node ?? null,
      signal: this.#closing.signal,
      probeFolder: this.probeFolder,
      probePath: this.contract.sandbox.probe,
      inputKnown: this.contract.contract.input !== null,
      onSecrets: redactor.learn,
      onEngine: (address, used, container, object) => {
        journal.record({ kind: 'engine', address, used, ...(container && { container }), ...(object && { object }) });
        // A wrapper may turn out to have no use for the engine.
        if (used || this.backend.kind === 'engine') this.#engine ??= this.#watchEngine(address);
      },
    });
  }

  get #closed(): boolean {
    return this.#closing.signal.aborted;
  }

  #watchEngine(address: EngineAddress): EngineWatch {
    const engine = this.hold(new EngineWatch(address, this.journal.runId));
    // If it stops during the first launch, it may be left with a container.
    engine.watchable
      .then((answered) => answered && !this.#closed && this.journal.record({ kind: 'engine', address, used: true }))
      .catch(() => 'the next entry fails too, and says why');
    return engine;
  }

  /** If so, what has been seen since the last call is no evidence. */
  async engineStopped(): Promise<boolean> {
    return !this.#closed && Boolean(await this.#engine?.stopped());
  }

  /** A number that no other launch or name of this run has, as four hex digits. */
  next(): string {
    if (this.#closed) throw new Error('the run was interrupted');
    return (this.#count++).toString(16).padStart(4, '0');
  }

  /** Makes sure that it is disposed of by the end of the run, also an interrupted one. */
  hold<T extends Disposable>(resource: T): T {
    if (this.#closed) void resource.dispose();
    else this.#held.add(resource);
    return resource;
  }

  startJob(
    steps: Step[],
    lifetime: number | undefined,
    launch: (plan: Plan) => Launched,
    sandbox?: { gateFolder: string },
  ): Job {
    const plan = createPlan(this.journal.runId + this.next(), steps, lifetime ?? this.budget.time);
    const job = new Job(plan, launch(plan), {
      watch: this.watch,
      journal: this.journal,
      gateFolder: sandbox?.gateFolder ?? this.probeFolder,
      startup: this.contract.sandbox.startup,
      backend: sandbox ? this.backend : null,
      carriage: sandbox ? this.carriage : null,
    });
    return this.hold(job);
  }

  /** The probe on the host itself, with no sandbox: a control or a decoy. */
  startOnHost(steps: Step[], { lifetime, prefix = [], inherit }: JobOptions = {}): Job {
    const options = { cwd: this.cwd, environment: { [Canaries.VARIABLE]: this.canaries.inEnvironment } };
    return withDescriptors([], inherit, (descriptors) =>
      this.startJob([step.careful(), ...steps], lifetime, (plan) =>
        spawn([...prefix, binaryPath('probe'), ...planWords(plan)], { ...options, descriptors }),
      ),
    );
  }

  /** Every launch needs {gateway} to lead somewhere, also when no gateway is running. */
  async openIdleRelay(): Promise<void> {
    const words = [...this.command, ...this.#templates];
    if (!mentions(words, 'gateway') && !mentions(words, 'gateway.port')) return;
    Object.assign(this.values, this.hold(await Relay.open(this.journal)).values);
  }

  /** `direct` says that no engine was involved after all. */
  async close(direct: boolean): Promise<Swept> {
    this.#closing.abort();
    await Promise.allSettled([...this.#held].map(async (resource) => resource.dispose()));
    const { runId, folder, entries } = this.journal;
    const swept = await sweep(
      runId,
      folder,
      entries.filter((entry) => !(direct && entry.kind === 'engine')),
      this.watch,
    );
    this.journal.close();
    return swept;
  }
}
