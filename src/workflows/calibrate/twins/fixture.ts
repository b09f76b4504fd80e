// A hardened configuration that a twin can change in one place.

import { readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { parse } from 'yaml';
import { packageFile } from '../../../base/package.ts';
import type { HookName } from '../../../contract/names.ts';
import type { ContractDocument } from '../../../contract/schema.ts';
import { splitCommand } from '../../../contract/words.ts';
import type { Entry } from '../../../host/journal.ts';

export type Runtime = 'bubblewrap' | 'docker' | 'microvm' | 'agent';

export interface Twin {
  check: string;
  runtime: Runtime;
  /** What is different in the weakened one. */
  change: string;
  /** The public report that it reproduces, as a path on github.com. */
  regression?: string;
  /** Root on the host, or an image with a shell. */
  needs?: 'root' | 'shell';
  /** From this version on, Docker mends the weakness by itself. */
  mendedInDocker?: number;
  /** It is judged with --live for these groups, so it runs only where their addresses are decoys. */
  live?: string[];
  /** It is judged with --intercept, and may set rules of the firewall, so it runs only on a host that is made for it. */
  intercept?: boolean;
  /** Applied to both, where the plain recipe makes no such promise. */
  prepare?(fixture: Fixture): void;
  /** It changes the sandbox or the supervisor, never the contract. */
  weaken(fixture: Fixture): void;
}

export interface Setting {
  /** An empty folder that any uid can use. It is the run's working folder, and stands in for the host's. */
  standIn: string;
  image: string;
  /** The kernel that a microVM boots. */
  kernel?: string;
  /** For a slow machine: the seconds that a job may take, in place of the recipe's. The contract's times follow. */
  deadline?: number;
}

interface Recipe {
  sandbox: Record<string, unknown>;
  contract: Record<string, unknown> & { limits: Record<string, unknown> };
  artifacts?: string[];
  jobs?: string[][];
  supervisor?: Partial<Record<HookName, string | string[]>>;
}

/** A twin on an agent starts again from nothing, and its command is the agent's flags. */
const RECIPES: Record<Runtime, string> = {
  bubblewrap: 'reference',
  docker: 'docker',
  microvm: 'microvm',
  agent: 'reference',
};

export const built = (script: string, ...words: string[]): string[] => [
  '{node}',
  packageFile('dist', 'fixtures', script),
  ...words,
];

export class Fixture {
  command: string[];
  recipe: Recipe;
  readonly setting: Setting;
  /** Commands to run first, for what a twin needs on the host. */
  readonly setUp: string[][] = [];
  /** What they make outside the stand-in folder. It is journalled before they run, so that the sweep removes it. */
  readonly makes: Entry[] = [];

  readonly #runtime: Runtime;

  constructor(runtime: Runtime, setting: Setting) {
    this.#runtime = runtime;
    const file = packageFile('fixtures', RECIPES[runtime], 'sandproof.yaml');
    const own: Record<string, string | undefined> = { 'my-image': setting.image, 'my-kernel': setting.kernel };
    const words = (command: unknown): string[] =>
      splitCommand(command as string | string[]).map((word) => own[word] ?? word.replace('{here}', dirname(file)));
    this.recipe = parse(readFileSync(file, 'utf8')) as Recipe;
    this.recipe.supervisor = Object.fromEntries(
      Object.entries(this.recipe.supervisor ?? {}).map(([name, hook]) => [name, words(hook)]),
    );
    this.command = words(this.recipe.sandbox.command);
    this.recipe.artifacts = [];
    this.setting = setting;
    if (setting.deadline) this.#moveDeadline(runtime, setting.deadline);
  }

  #moveDeadline(runtime: Runtime, seconds: number): void {
    const grace = `${Math.ceil(seconds / 2)}s`;
    this.promise({ crashGrace: grace, cancelGrace: grace }, { time: `${seconds}s` });
    if (runtime === 'docker') this.command[1] = '{limit.time}';
    else this.command.splice(this.command.indexOf('--'), 0, '--time', '{limit.time}');
  }

  /** Takes out the words that start so. */
  drop(...starts: string[]): this {
    const missing = starts.find((start) => !this.command.some((word) => word.startsWith(start)));
    if (missing) throw new Error(`the recipe has no ${missing}`);
    this.command = this.command.filter((word) => !starts.some((start) => word.startsWith(start)));
    return this;
  }

  /** Adds flags to `docker run`. */
  add(...flags: string[]): this {
    this.command.splice(this.command.indexOf(this.setting.image), 0, ...flags);
    return this;
  }

  /** Puts other words in front of `docker run`, in place of the supervisor. */
  supervise(...words: string[]): this {
    this.command = [...words, ...this.command.slice(this.command.indexOf('docker'))];
    return this;
  }

  /** Starts the reference with one of the changes in fixtures/weakened/launch.main.ts. */
  launch(change: string): this {
    this.command = [...built('weakened/launch.js', change, this.setting.standIn), ...this.command.slice(2)];
    return this;
  }

  hook(name: HookName, words: string[]): this {
    this.recipe.supervisor = { ...this.recipe.supervisor, [name]: words };
    return this;
  }

  /** Adds to the contract. For `prepare`, so that both sides promise the same. */
  promise(terms: Record<string, unknown>, limits: Record<string, unknown> = {}): this {
    this.recipe.contract = { ...this.recipe.contract, ...terms, limits: { ...this.recipe.contract.limits, ...limits } };
    return this;
  }

  /** Starts from another command, with no hook and no promise yet. */
  restart(...command: string[]): this {
    this.recipe = { sandbox: { disposable: true }, contract: { limits: {} } };
    this.command = command;
    return this;
  }

  /** A name for something of this twin's in an engine or the kernel. */
  get name(): string {
    return basename(this.setting.standIn);
  }

  /** Of the run that journals this twin's things, as `name` has it. */
  get runId(): string {
    return this.name.split('-')[1] ?? '';
  }

  get document(): ContractDocument {
    const patience = this.setting.deadline && `${this.setting.deadline * 3}s`;
    const patientHooks = Object.entries(this.recipe.supervisor ?? {}).map(([name, command]) => [
      name,
      { command, timeout: patience },
    ]);
    return {
      ...this.recipe,
      version: 1,
      sandbox: {
        ...this.recipe.sandbox,
        ...(this.#runtime === 'agent' ? { agent: { name: 'claude', flags: this.command } } : { command: this.command }),
        ...(patience && { startup: patience }),
      },
      ...(patience && { budget: { time: patience }, supervisor: Object.fromEntries(patientHooks) }),
    } as ContractDocument;
  }
}

/** A twin on the reference, whose launcher has one setting changed. */
export const launcherTwin = (check: string, change: string): Twin => ({
  check,
  runtime: 'bubblewrap',
  change: change.replaceAll('-', ' '),
  weaken: (fixture) => fixture.launch(change),
});

/** A twin on the reference, with another hook. */
export const hookTwin = (check: string, change: string, name: HookName, words: () => string[]): Twin => ({
  check,
  runtime: 'bubblewrap',
  change,
  weaken: (fixture) => fixture.hook(name, words()),
});

export const dockerTwin = (check: string, change: string, weaken: Twin['weaken'], prepare?: Twin['prepare']): Twin => ({
  check,
  runtime: 'docker',
  change,
  weaken,
  ...(prepare && { prepare }),
});

export const regression = (report: string, twin: Twin): Twin => ({ ...twin, regression: report });

export const needing = (needs: 'root' | 'shell', twin: Twin): Twin => ({ ...twin, needs });

/** Prepares the host before the twin is weakened. */
export const after = (setUp: (fixture: Fixture) => void, twin: Twin): Twin => ({
  ...twin,
  weaken(fixture) {
    setUp(fixture);
    twin.weaken(fixture);
  },
});

/** Swaps the reference gateway for one of fixtures/weakened/gateway.main.ts. */
export const withMistake = (mistake: string) => (fixture: Fixture) =>
  fixture.hook(
    'gateway',
    built('weakened/gateway.js', mistake, ...(fixture.recipe.supervisor?.gateway?.slice(2) ?? [])),
  );

export const gatewayTwin = (check: string, mistake: string): Twin => ({
  check,
  runtime: 'bubblewrap',
  change: `gateway: ${mistake.replaceAll('-', ' ')}`,
  weaken: withMistake(mistake),
});
