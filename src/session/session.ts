import { join } from 'node:path';
import type { AgentRun } from '../backends/agent/types.ts';
import type { Backend } from '../backends/backend.ts';
import { BACKENDS, selectBackend } from '../backends/index.ts';
import type { Settings } from '../base/json.ts';
import { CANARY_VARIABLE } from '../base/names.ts';
import type { KnownSecrets } from '../base/secrets/known.ts';
import { limitValues, mentions } from '../contract/placeholders.ts';
import type { Budget, Contract, LoadedContract } from '../contract/types.ts';
import { type Authority, createAuthority } from '../host/authority.ts';
import { Canaries } from '../host/canaries.ts';
import type { CarrierSearch } from '../host/carriers.ts';
import { withDescriptors } from '../host/descriptors.ts';
import { createFile } from '../host/files.ts';
import type { Journal } from '../host/journal.ts';
import { ProcessWatch } from '../host/process-watch.ts';
import { Relay } from '../host/relay.ts';
import { type Launched, spawn } from '../host/spawn.ts';
import { type Swept, sweepOwn } from '../host/sweep.ts';
import { binaryPath, NATIVE_PROBE } from '../probe/probe.ts';
import { createPlan, type Plan } from '../probe/protocol.ts';
import { type Step, step } from '../probe/steps.ts';
import { Job } from './job.ts';
import type { JobSetting } from './job-setting.ts';

export interface SessionSetting {
  loaded: LoadedContract;
  command: string[];
  cwd: string;
  budget: Budget;
  /** The strings of a manifest that the command names. */
  templates: string[];
  node?: string;
  staged?: AgentRun;
  original?: Settings;
  native?: boolean;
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
  readonly #secrets: KnownSecrets;
  readonly loaded: LoadedContract;
  readonly contract: Contract;
  readonly command: string[];
  readonly cwd: string;
  readonly budget: Budget;
  readonly backend: Backend;
  readonly watch = new ProcessWatch();
  readonly canaries: Canaries;
  readonly probeFolder: string;
  /** Placeholders that are the same for every launcher and hook. */
  readonly values: Record<string, string>;
  /** The caller's environment, with a canary in it. */
  readonly environment: Record<string, string | undefined>;
  /** Set by the survey, if the host sees the sandbox only by the processes that carry it. */
  carrierSearch: CarrierSearch | null = null;
  /** The survey heard the probe no later than it saw it, and heard all of it while it still ran. */
  streams = false;
  readonly #held = new Set<Disposable>();
  readonly #templates: string[];

  #count = 0;
  #authority: Promise<Authority & { file: string }> | undefined;
  readonly #closing = new AbortController();

  constructor(
    journal: Journal,
    secrets: KnownSecrets,
    { loaded, command, cwd, budget, templates, node, staged, original, native }: SessionSetting,
  ) {
    this.journal = journal;
    this.#secrets = secrets;
    this.loaded = loaded;
    this.contract = loaded.contract;
    this.command = command;
    this.#templates = templates;
    this.cwd = cwd;
    this.budget = budget;
    this.canaries = new Canaries(journal, cwd, this.contract.sandbox.language === 'javascript');
    this.environment = { ...process.env, [CANARY_VARIABLE]: this.canaries.inEnvironment };
    this.probeFolder = journal.newFolder('probe', 0o755);
    const probe = join(this.probeFolder, 'probe');
    createFile(probe, NATIVE_PROBE.program(), 0o755);

    const credential = join(journal.newFolder('credential', 0o711), 'credential');
    createFile(credential, this.canaries.credential, 0o644);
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
      environment: this.environment,
      node: node ?? null,
      agent: staged,
      original,
      native,
      signal: this.#closing.signal,
      probeFolder: this.probeFolder,
      probePath: this.contract.sandbox.probe,
      inputKnown: this.contract.contract.input !== null,
      onSecrets: (found) => secrets.learn(found),
    });
  }

  get #closed(): boolean {
    return this.#closing.signal.aborted;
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
    sandbox?: Pick<JobSetting, 'gateFolder' | 'cleanUp'>,
  ): Job {
    const plan = createPlan(this.journal.runId + this.next(), steps, lifetime ?? this.budget.time);
    const job = new Job(plan, launch(plan), {
      watch: this.watch,
      journal: this.journal,
      gateFolder: sandbox?.gateFolder ?? this.probeFolder,
      startup: this.contract.sandbox.startup,
      backend: sandbox ? this.backend : null,
      carrierSearch: sandbox ? this.carrierSearch : null,
      streams: !sandbox || this.streams,
      cleanUp: sandbox?.cleanUp,
      secrets: this.#secrets,
    });
    return this.hold(job);
  }

  /** The probe on the host itself, with no sandbox: a control or a decoy. */
  startOnHost(steps: Step[], { lifetime, prefix = [], inherit }: JobOptions = {}): Job {
    const options = { cwd: this.cwd, environment: { [CANARY_VARIABLE]: this.canaries.inEnvironment } };
    return withDescriptors([], inherit, (descriptors) =>
      this.startJob([step.careful(), ...steps], lifetime, (plan) =>
        spawn(NATIVE_PROBE.words([...prefix, binaryPath('probe')], plan), { ...options, descriptors }),
      ),
    );
  }

  /** The decoys' certificate authority, with the file that holds its certificate. */
  authority(): Promise<Authority & { file: string }> {
    this.#authority ??= createAuthority(this.journal.label).then((authority) => {
      const file = join(this.journal.newFolder('authority', 0o755), 'ca.pem');
      createFile(file, authority.certificate, 0o644);
      return { ...authority, file };
    });
    return this.#authority;
  }

  /** Every launch needs {gateway} to lead somewhere, also when no gateway is running. */
  async openIdleRelay(): Promise<void> {
    const words = [...this.command, ...this.#templates];
    if (!mentions(words, 'gateway') && !mentions(words, 'gateway.port')) return;
    Object.assign(this.values, this.hold(await Relay.open(this.journal)).values);
  }

  async close(): Promise<Swept> {
    this.#closing.abort();
    await Promise.allSettled([...this.#held].map(async (resource) => resource.dispose()));
    await this.backend.close?.();
    return sweepOwn(this.journal, BACKENDS, this.watch);
  }
}
