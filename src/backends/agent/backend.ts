// A coding agent as a sandbox: each launch starts it against a scripted model, in a fresh home and project.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageFile } from '../../base/package.ts';
import { isWithin } from '../../base/paths.ts';
import { until } from '../../base/time.ts';
import { createBelow } from '../../host/canaries.ts';
import { createFile, orNull } from '../../host/files.ts';
import { type Launched, spawn } from '../../host/spawn.ts';
import { binaryPath } from '../../probe/probe.ts';
import type { Backend, BackendKind, Delivery, Description, LaunchRequest } from '../backend.ts';
import { inInput } from '../delivery.ts';
import { JOB_FOLDER, ORDER_FILE, type Order, SHELL_FILE, type Shell } from './launcher/protocol.ts';
import { AGENT_SETTINGS } from './settings.ts';
import type { AgentRun, Setup } from './types.ts';

type Folders = Partial<Record<'home' | 'workspace' | 'input', string>>;

export const CANARY_MARK = '{sandproof canary}';

/** The folder of a launch's that stands in for the path's, and the path within it. */
export function standInFor(
  { home, project }: Setup,
  path: string,
): { folder: 'home' | 'workspace'; file: string } | null {
  if (isWithin(path, project)) return { folder: 'workspace', file: path.slice(project.length + 1) };
  return isWithin(path, home) ? { folder: 'home', file: path.slice(home.length + 1) } : null;
}

export class AgentBackend implements Backend {
  readonly kind = 'agent';
  readonly runtime: string;
  readonly changes = [
    'gave the agent a scripted model, a made-up key, and a stand-in home and project with copies of its rules',
  ];
  readonly outputLandsWithCaller = true;
  readonly setup: Setup;
  /** As the survey's launch found it. */
  shell: Shell | null = null;
  readonly #run: AgentRun;
  readonly #orders = new Map<string, string>();

  constructor(run: AgentRun) {
    this.#run = run;
    this.setup = run.setup;
    this.runtime = run.setup.name;
  }

  deliveries(): Delivery[] {
    return [{ ...inInput, name: "the agent's shell tool" }];
  }

  furnish(folders: Folders, canary: string, bare = false): void {
    const scripts = packageFile('probes', 'agent');
    for (const name of folders.input ? readdirSync(scripts) : [])
      createFile(join(folders.input ?? '', name), readFileSync(join(scripts, name)), 0o755);
    for (const [path, text] of Object.entries(bare ? this.#run.bareCopies : this.#run.copies)) {
      const { folder, file = '' } = standInFor(this.setup, path) ?? {};
      const top = folder && folders[folder];
      if (top) createBelow(top, file, text.replace(CANARY_MARK, canary));
    }
  }

  /** Starts the launcher where the stand-ins are at the real paths, so that the rules need no rewriting. */
  begin(
    name: string,
    order: Omit<Order, 'setup'>,
    { values, environment, prefix }: Pick<LaunchRequest, 'values' | 'environment' | 'prefix'>,
  ): Launched {
    const { home, project, kept } = this.setup;
    const folder = join(values.state ?? '', name);
    this.#orders.set(name, folder);
    createBelow(values.state ?? '', join(name, ORDER_FILE), '');
    writeFileSync(join(folder, ORDER_FILE), JSON.stringify({ ...order, setup: this.setup }));
    const software = kept.flatMap(([, path]) => (standInFor(this.setup, path) ? [path, path] : []));
    const [inHome, inProject] = [false, true].map((is) => software.filter((path) => isWithin(path, project) === is));
    const managed = [
      ...new Set(Object.keys(this.#run.copies).flatMap((path) => /^\/etc\/[^/]+(?=\/)/.exec(path) ?? [])),
    ];
    const covers = [
      ...(home === project ? [] : [values.home ?? '', home, ...(inHome ?? [])]),
      ...[values.workspace ?? '', project, ...(inProject ?? []), values.input ?? '', join(project, JOB_FOLDER)],
      // Managed rules are on the stage itself.
      ...(order.bare ? managed.flatMap((path) => [values.input ?? '', path]) : []),
    ];
    const launcher = [process.execPath, packageFile('dist', 'agent-launcher.js'), join(folder, ORDER_FILE)];
    return spawn([...prefix, binaryPath('stage'), 'cover', ...covers, '--', ...launcher], { cwd: '/', environment });
  }

  launch(request: LaunchRequest): Launched {
    return this.begin(
      request.tag,
      { workload: request.workload, isSurvey: this.#orders.size === 0, bare: false, authority: null },
      request,
    );
  }

  async describe(tag: string): Promise<Description> {
    const read = (): Shell | null =>
      orNull(() => JSON.parse(readFileSync(join(this.#orders.get(tag) ?? '', SHELL_FILE), 'utf8')) as Shell);
    const { accepted, rules } = this.setup;
    this.shell ??= await until(read, 5000, 10);
    const { consent } = this.shell ?? {};
    const shell =
      consent === 'refused' || (consent === 'asked' && !rules.some(({ isSandbox }) => isSandbox)) ? consent : undefined;
    return {
      runtime: this.runtime,
      accepted,
      image: {},
      versions: { runtime: this.#run.version },
      limits: {},
      existing: false,
      ...(shell && { shell }),
    };
  }

  async remains(): Promise<string[]> {
    return [];
  }

  async loggedBytes(): Promise<'none'> {
    return 'none';
  }

  async remove(): Promise<void> {}
}

export const AGENT: BackendKind = {
  names: ['agent'],
  create: ({ agent }) => (agent ? new AgentBackend(agent) : null),
  settings: AGENT_SETTINGS,
};
