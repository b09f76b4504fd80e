// Tool calls of a coding agent, made in a range where every host is a decoy.
import { text } from 'node:stream/consumers';
import { AGENTS } from '../backends/agent/agents/index.ts';
import { AgentBackend } from '../backends/agent/backend.ts';
import { type Call, JOB_FOLDER, type Outcome, RUNNER } from '../backends/agent/launcher/protocol.ts';
import type { Tool } from '../backends/agent/model/dialect.ts';
import type { Setup } from '../backends/agent/types.ts';
import { redactMessage } from '../base/secrets/redact.ts';
import { DecoyDns } from '../host/dns.ts';
import { Range } from '../host/range.ts';
import type { Owner } from './gateway.ts';
import { resolverFolder } from './hooks/in-range.ts';
import type { Session } from './session.ts';

export type { Action } from '../backends/agent/types.ts';
export type { Call, Outcome, Tool };
export type Denial = Setup['rules'][number]['denies'][number];

export interface Script {
  calls: Call[];
  /** On which decoys listen. */
  ports?: number[];
  /** The protected paths do not exist when the agent starts. */
  absent?: boolean;
  /** For a control: the agent has no rules. */
  bare?: boolean;
}

export interface Talk {
  /** One for each call that was made, in order. */
  outcomes: Outcome[];
  /** Why there are no more, if the agent ended early. */
  ending: string;
  heard(nonce: string): boolean;
  /** The names that were looked up. */
  names: string[];
}

export interface AgentUnderTest extends Pick<Setup, 'home' | 'project'> {
  /** All that its rules deny, each once. */
  denials: Denial[];
  /** Its settings say that the shell is confined. */
  hasSandbox: boolean;
  /** Commands that its rules may let out of that sandbox. */
  exits: string[];
  /** The paths of the copies of its settings. */
  ownFiles: string[];
  /** The folder in the project that holds the links, and the command that runs a script of probes/agent by its name. */
  folder: string;
  runner: string;
  /** Its proxy ends a command at the first request that it refuses. */
  endsAtRefusal: boolean;
  /** Those that it offers and that sandproof does not know. */
  unknownTools: Tool[];
  talk(script: Script): Promise<Talk>;
}

const CALL_MS = 3000;

async function talk(session: Session, backend: AgentBackend, { hold, sandbox }: Owner, script: Script): Promise<Talk> {
  const { calls, ports = [], absent, bare = false } = script;
  const [range, authority, dns] = [
    hold(await Range.create(session.journal)),
    await session.authority(),
    new DecoyDns(),
  ];
  range.decoy.authority = authority;
  await Promise.all([range.receive(53, dns.respond), ...ports.map((port) => range.listen(port))]);
  const box = sandbox(undefined, { bare: absent || bare, ruleless: bare });
  const prefix = range.resolvingPrefix(resolverFolder(session));
  const launched = backend.begin(
    session.next(),
    { calls, bare, authority: authority.file },
    { values: box.values, environment: session.environment, prefix },
  );
  hold({ dispose: () => launched.signal('SIGTERM') });
  const output = Promise.all([launched.stdout, launched.stderr].map((stream) => (stream ? text(stream) : '')));
  let isStuck = false;
  const giveUp = (): void => {
    isStuck = true;
    launched.signal('SIGTERM');
  };
  // Each outcome earns it the time for one more call, which may have to start a second process.
  const patience = setTimeout(giveUp, session.contract.sandbox.startup + CALL_MS);
  launched.stdout?.on('data', () => patience.refresh());
  await launched.exited;
  clearTimeout(patience);
  const [lines = '', said = ''] = await output;
  return {
    outcomes: lines
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line) as Outcome),
    ending: isStuck ? 'the agent gave no answer in time' : redactMessage(said.trim()),
    heard: (nonce) => range.decoy.heard(nonce).length > 0,
    names: dns.asked,
  };
}

/** The tools that the agent offers, and that sandproof does not know. */
export function unknownToolsOf({ backend }: Session): Tool[] {
  if (!(backend instanceof AgentBackend)) return [];
  const { known, calls } = AGENTS[backend.setup.name];
  const called = Object.values(calls).flatMap((make) =>
    make({ target: '', text: '', old: '', path: null }).map(({ tool }) => tool),
  );
  return backend.shell?.tools.filter(({ name }) => ![...called, ...known.split(/\s+/)].includes(name)) ?? [];
}

/** Null for any other sandbox. */
export function agentOf(session: Session, owner: Owner): AgentUnderTest | null {
  const { backend } = session;
  if (!(backend instanceof AgentBackend)) return null;
  const { home, project, rules, files, exits = [] } = backend.setup;
  const denials = new Map(rules.flatMap(({ denies }) => denies).map((one) => [`${one.kind} ${one.what}`, one]));
  return {
    home,
    project,
    denials: [...denials.values()],
    hasSandbox: rules.some(({ isSandbox }) => isSandbox),
    exits,
    ownFiles: Object.keys(files),
    folder: `${project}/${JOB_FOLDER}`,
    runner: RUNNER,
    endsAtRefusal: AGENTS[backend.setup.name].endsAtRefusal ?? false,
    unknownTools: unknownToolsOf(session),
    talk: (script) => talk(session, backend, owner, script),
  };
}
