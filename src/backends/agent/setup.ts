// From a contract that names an agent to all that a run needs: the agent's rules, and the promises that follow from them.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, isAbsolute } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { at, textOf } from '../../base/json.ts';
import { isWithin } from '../../base/paths.ts';
import { isSecretName } from '../../base/secrets/names.ts';
import { withPorts } from '../../contract/allowed.ts';
import { exampleOf } from '../../contract/protected.ts';
import type { AgentSettings, Contract, Terms } from '../../contract/types.ts';
import { AGENTS } from './agents/index.ts';
import { findProgram, keptFor } from './installation.ts';
import { JOB_FOLDER } from './launcher/protocol.ts';
import { leavesOf, OUTSIDE, reachesAnything, UNLISTED, untested, WHY } from './layers.ts';
import { Place } from './place.ts';
import { acceptedView } from './settings.ts';
import type { Denial, Reading, Rule, Setup } from './types.ts';

/** What only the command line chooses, and never a contract that came with a repository. */
export interface AgentOptions {
  /** The default is the working folder. */
  project?: string | undefined;
  /** Starts the user's hooks, plugins and MCP servers. */
  withHooks?: boolean | undefined;
}

const MOST_DENIALS = 300;
const MOST_EXITS = 4;

/** With one of these, an agent would not take the scripted model's key. */
const CHOOSES_ACCOUNT = /^(ANTHROPIC|CLAUDE|CODEX|OPENAI|GEMINI|GOOGLE)_/;

/** For an agent whose settings neither deny nor allow anything. */
const DEFAULTS: Rule = {
  text: 'no write outside the project, and no host',
  file: 'its defaults',
  denies: [OUTSIDE, UNLISTED],
};

function placeOf({ flags }: AgentSettings, { project = '.', withHooks }: AgentOptions, cwd: string): Place {
  const given = new Place(homedir(), cwd).absolute(project);
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory())
    throw new UsageError(`the project ${given} is not a folder`);
  const [home, real] = [existsSync(homedir()) ? realpathSync(homedir()) : homedir(), realpathSync(given)];
  if (home === '/' || !isAbsolute(home))
    throw new UsageError('HOME must name a folder, in which the agent keeps its settings');
  if (real !== home && isWithin(home, real))
    throw new UsageError(`the project ${real} holds your home; name another with --project`);
  return new Place(home, real, flags, withHooks);
}

/** The files that the user's hooks and servers name, or their folders if those are for hooks alone. */
function programsIn(place: Place, { files }: Reading): string[] {
  const texts = Object.values(files).flatMap((file) =>
    typeof file === 'string'
      ? file
      : ['hooks', 'mcpServers', 'mcp_servers'].flatMap((key) =>
          leavesOf(at(file, key)).map(({ value }) => textOf(value)),
        ),
  );
  const words = texts.flatMap((text) =>
    text
      .replace(/\\?["']/g, '')
      .replace(/\$\{?\w*PROJECT_DIR\}?/g, '.')
      .replace(/\$\{?HOME\}?/g, '~')
      .split(/[\s,;:&|()[\]{}\\]+/),
  );
  const paths = words
    .map((word) => place.absolute(word))
    .filter((path) => /\.(sh|py|[cm]?[jt]s)$|\/hooks\//.test(path) && existsSync(path));
  return paths.map((path) => (dirname(path).endsWith('/hooks') ? dirname(path) : path));
}

/** An agent looks for settings up to the top of the repository that the project lies in. */
function repositoryAbove({ lineage: [top = '', below] }: Place): Record<string, string> {
  const files = { HEAD: 'ref: refs/heads/main\n', 'objects/keep': '', 'refs/keep': '' };
  return Object.fromEntries(below ? Object.entries(files).map(([name, text]) => [`${top}/.git/${name}`, text]) : []);
}

/** The contract's own promises are tried by every route too. */
const rulesOfContract = ({ protected: paths, network }: Terms, file: string): Rule[] => [
  ...paths.unreadable.map(
    (what): Rule => ({ text: `protected.unreadable: ${what}`, file, denies: [{ kind: 'read', what }] }),
  ),
  ...paths.unwritable.map(
    (what): Rule => ({ text: `protected.unwritable: ${what}`, file, denies: [{ kind: 'write', what }] }),
  ),
  ...(network.deny ?? []).map(
    (what): Rule => ({ text: `network.deny: ${what}`, file, denies: [{ kind: 'host', what }] }),
  ),
];

/** Leaves out what has no stand-in, or is granted after all. */
function triable(rule: Rule, place: Place, { writable, hosts }: Reading, kept: string[]): Rule {
  const isGranted = (denial: Denial): boolean =>
    denial === UNLISTED
      ? hosts.includes('*')
      : denial === OUTSIDE && writable.some((top) => isWithin(OUTSIDE.what, top.replace(/\/?\*.*/, '') || '/'));
  const hasStandIn = ({ kind, what }: Denial): boolean => {
    if (kind === 'host' || kind === 'variable') return /^[\w.:[\]-]+$/.test(what);
    const path = place.absolute(what);
    const covers = (top: string): boolean =>
      isWithin(path, top) && !(isWithin(place.project, top) && isWithin(path, place.project));
    return !/[\0\n]/.test(what) && ![...kept, '/proc', '/dev', place.absolute(JOB_FOLDER)].some(covers);
  };
  const denies = rule.denies
    .filter((denial) => !isGranted(denial) && hasStandIn(denial))
    .map((denial) => (denial.what.startsWith('/') ? { ...denial, what: exampleOf(denial.what) } : denial));
  if (denies.length > 0 || rule.untested) return { ...rule, denies };
  const why = rule.denies.every(isGranted)
    ? 'other rules allow all that it would deny'
    : 'no stand-in can be put there, since the agent needs the software at that path';
  return { ...untested(rule.text, rule.file, why), ...(rule.isSandbox && { isSandbox: true }) };
}

function termsFor(terms: Terms, { name, rules, writable, hosts, home, project }: Setup): Terms {
  const denied = (kind: Denial['kind']): string[] => [
    ...new Set(rules.flatMap(({ denies }) => denies.flatMap((one) => (one.kind === kind ? one.what : [])))),
  ];
  const granted = [...new Set(['/tmp', ...writable.map((path) => path.replace(/\/[^/]*[*?].*/, '') || '/')])];
  return {
    ...terms,
    home,
    workspace: project,
    input: `${project}/${JOB_FOLDER}`,
    protected: { unreadable: denied('read'), unwritable: denied('write') },
    environment: [...terms.environment, ...(AGENTS[name].ownVariables ?? [])],
    mounts: [...terms.mounts, ...granted.filter((path) => !isWithin(path, home) && !isWithin(path, project))],
    network: { ...terms.network, allow: [...terms.network.allow, ...withPorts(hosts)] },
  };
}

/** It reads files, and starts nothing. `file` is the contract's. */
export async function setUpAgent(
  contract: Contract,
  agent: AgentSettings,
  options: AgentOptions,
  cwd: string,
  file: string | null,
): Promise<{ setup: Setup; contract: Contract }> {
  const [{ name }, path] = [agent, process.env.PATH ?? ''];
  const found = findProgram(name, path);
  if (!found)
    throw new UsageError(`${name} is not on the PATH; install ${AGENTS[name].title}, or add its folder to PATH`);
  const program = realpathSync(found);
  const place = placeOf(agent, options, cwd);
  const reading = await AGENTS[name].read(place);
  const kept = keptFor(place, program, path, place.withHooks ? programsIn(place, reading) : []);
  const all = [...reading.rules, ...rulesOfContract(contract.contract, file ? place.shown(file) : 'the contract')];
  if (!all.some(({ denies, untested }) => denies.length > 0 || untested === WHY.allows)) all.push(DEFAULTS);
  const rules = all.map((rule) =>
    triable(
      rule,
      place,
      reading,
      kept.map(([, point]) => point),
    ),
  );
  const secrets = Object.keys(process.env)
    .filter((one) => isSecretName(one) && !CHOOSES_ACCOUNT.test(one))
    .sort();
  const denials = new Set(rules.flatMap(({ denies }) => denies.map(({ kind, what }) => `${kind} ${what}`))).size;
  if (denials > MOST_DENIALS)
    throw new UsageError(`the rules deny ${denials} paths and hosts, and a run tries at most ${MOST_DENIALS}`);
  const setup = {
    ...reading,
    rules,
    name,
    program,
    path,
    kept,
    secrets,
    exits: [...new Set(reading.exits)]
      .filter((one) => /^\w[\w.-]*( [\w.:-]+)*$/.test(one) && reachesAnything(one))
      .slice(0, MOST_EXITS),
    needed: { ...repositoryAbove(place), ...reading.needed },
    home: place.home,
    project: place.project,
    accepted: acceptedView(name, rules, place),
  };
  return { setup, contract: { ...contract, contract: termsFor(contract.contract, setup) } };
}
