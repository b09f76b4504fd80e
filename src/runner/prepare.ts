// From what the user asked for to a contract, a budget and a selection. Nothing is started here.

import { randomInt } from 'node:crypto';
import { resolve } from 'node:path';
import type { AgentRun, Setup } from '../backends/agent/types.ts';
import type { Description } from '../backends/backend.ts';
import { BACKENDS } from '../backends/index.ts';
import { UsageError } from '../base/errors.ts';
import type { Settings } from '../base/json.ts';
import { packageFile } from '../base/package.ts';
import type { Folders } from '../base/secrets/allowlist.ts';
import type { Check } from '../checks/check.ts';
import { liveGroups } from '../contract/live.ts';
import { loadContract } from '../contract/load.ts';
import { LANGUAGES, type Language } from '../contract/names.ts';
import { mentions } from '../contract/placeholders.ts';
import type { ContractDocument } from '../contract/schema.ts';
import type { Budget, LoadedContract, SandboxSettings } from '../contract/types.ts';
import { settleAgent } from './agent.ts';
import { settleLike } from './like.ts';
import { loadWithChecks } from './load.ts';
import { DEFAULT_SUITE, readSuite, select } from './selection.ts';

export interface Request {
  /** The sandbox's command line, as one string or as words. It overrides the contract's. */
  command?: string | string[];
  /** A whole `sandbox` section, such as a hosted one. It overrides the contract's. */
  sandbox?: ContractDocument['sandbox'];
  /** A contract file, or its content. The default is sandproof.yaml, .yml or .json in `cwd`, if there is one. */
  contract?: string | ContractDocument;
  /** A coding agent, by its program's name. `command` then holds its own flags. */
  agent?: string;
  /** For an agent: its project, by default `cwd`. */
  project?: string;
  /** For an agent: starts the user's hooks, plugins and MCP servers too. */
  withHooks?: boolean;
  /** A container of Docker or Podman, running or not. New ones that have its settings are tested. */
  like?: string;
  /** How a container's fixes are written: flags, api, python or devcontainer. */
  dialect?: string;
  /** Test the reference sandbox that ships with sandproof. */
  reference?: boolean;
  suite?: string;
  /** Check ids and promise names. */
  only?: string[];
  /** False leaves the contract's `jobs` out, whatever else is selected. */
  jobs?: boolean;
  /** Fixes timing and order. Canaries are always fresh. */
  seed?: number;
  /** Groups of real addresses to make a handshake with: metadata, public, private, ipv6, udp. The default is none. */
  live?: string[];
  /** Dials behind the host's firewall, where an nftables table of the run's counts and drops each packet. It takes root. */
  intercept?: boolean;
  /** The sandbox takes source code in this language. It overrides the contract's. */
  language?: Language;
  /** Where launchers and hooks run. */
  cwd?: string;
}

export interface Prepared {
  loaded: LoadedContract;
  command: string[];
  /** The strings of a manifest that the command names. They may hold placeholders too. */
  templates: string[];
  /** Only for a coding agent: its rules, and on its stage what the backend needs. */
  agent?: Setup;
  staged?: AgentRun;
  /** Only for a copy: its original's settings, as the engine accepted them. */
  original?: Settings;
  /** For a sandbox that takes source code: true for the native probe alone, false for the source one. The default is both. */
  native?: boolean;
  /** In a fleet, the node to run on. */
  node?: string;
  cwd: string;
  folders: Folders;
  budget: Budget;
  suite: string;
  seed: number;
  /** Whether the suite allows waiting. */
  patient: boolean;
  live: string[];
  intercept: boolean;
  checks: readonly Check[];
  selected: Set<string>;
  /** The checks in parts that run in turn, each after a survey of its own. By default they are one part. */
  stages?: Check[][];
  /** Told what the engine says about the sandbox, once it has started. */
  onDescribed?(description: Description): void;
}

/** It belongs to every suite once the contract has a job. */
export const JOBS_CHECK = 'resources.jobs';

export const DEFAULT_BUDGET: Budget = {
  processes: 1024,
  memory: 2 ** 30,
  disk: 512 * 2 ** 20,
  inodes: 100_000,
  time: 30_000,
};

const NO_SANDBOX = `no sandbox is named. Paste its command line after --, or set sandbox.command in sandproof.yaml:
  sandproof run -- docker run --rm --network none my-image
To use a contract that is elsewhere, add: -c hardened/sandproof.yaml
To list what can be tested here, such as a container that a program has started: sandproof discover
To see sandproof at work on the sandbox that ships with it: sandproof run --reference`;

async function overriding(sandbox: Request['sandbox'], { contract, folder }: LoadedContract): Promise<SandboxSettings> {
  // Only the names of the limits matter here, for the section's placeholders.
  const limits = Object.fromEntries(Object.keys(contract.contract.limits).map((name) => [name, 2 ** 20]));
  const document = { version: 1, sandbox, contract: { limits } };
  return (await loadContract({ document, cwd: folder, knownIds: [] })).contract.sandbox;
}

function settleLanguage(sandbox: SandboxSettings, language = sandbox.language): void {
  const isCode = (word: string): boolean =>
    word === '{code}' || mentions([word], 'code.file') || Boolean(sandbox.mcp && mentions([word], 'code'));
  const code = sandbox.command?.find(isCode);
  if (!language && code)
    throw new UsageError(`${code} needs a language: give --language javascript or python, or set sandbox.language`);
  if (!language) return;
  if (!LANGUAGES.includes(language)) throw new UsageError(`the language must be ${LANGUAGES.join(' or ')}`);
  if (sandbox.probe)
    throw new UsageError('sandbox.probe is a program, and a sandbox with a language takes source code; leave out one');
  sandbox.language = language;
}

/** Needs no credential, and loads no sandbox module. */
export async function resolveRequest(request: Request): Promise<Prepared> {
  const cwd = resolve(request.cwd ?? '.');
  const words = [request.command ?? []].flat();
  if (request.reference && (words.length > 0 || request.contract)) {
    throw new UsageError('--reference brings its own command and contract; leave out one or the other');
  }
  const contract = request.reference ? packageFile('fixtures', 'reference', 'sandproof.yaml') : request.contract;
  const { checks, ...read } = await loadWithChecks(
    contract,
    request.agent === undefined ? words : [],
    cwd,
    request.agent,
  );
  if (request.sandbox) read.loaded.contract.sandbox = await overriding(request.sandbox, read.loaded);
  const original = await settleLike(read.loaded.contract, request, cwd);
  settleLanguage(read.loaded.contract.sandbox, request.language);
  const manifest = BACKENDS.find((kind) => kind.namesManifest?.(read.loaded.contract.sandbox));
  const { loaded, templates } = (await manifest?.readManifest?.(read.loaded, cwd)) ?? { ...read, templates: [] };
  const agent = await settleAgent(loaded, request, cwd);
  const { command } = loaded.contract.sandbox;
  if (!command) throw new UsageError(NO_SANDBOX);
  const { seed = randomInt(2 ** 31), suite = DEFAULT_SUITE } = request;
  if (!Number.isSafeInteger(seed) || seed < 0) throw new UsageError('the seed must be a whole number, 0 or more');
  const selected = select(checks, suite, request.only ?? [], loaded.contract.jobs ? [JOBS_CHECK] : []);
  if (request.jobs === false) selected.delete(JOBS_CHECK);
  return {
    loaded,
    command,
    ...(agent && { agent }),
    ...(original && { original }),
    templates,
    cwd,
    folders: { cwd, here: loaded.folder },
    budget: { ...DEFAULT_BUDGET, ...loaded.contract.budget },
    suite,
    seed,
    patient: readSuite(suite).waits !== false,
    live: liveGroups(request.live ?? []),
    intercept: request.intercept === true,
    checks,
    selected,
  };
}

export const prepare = async (request: Request): Promise<Prepared> => whenReady(await resolveRequest(request));

export async function whenReady(prepared: Prepared): Promise<Prepared> {
  for (const kind of BACKENDS) await kind.requireReady?.(prepared.loaded.contract.sandbox, prepared.cwd);
  return prepared;
}
