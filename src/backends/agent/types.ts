// What sandproof knows about a coding agent, and what it reads from one's settings.
import type { ChildProcess } from 'node:child_process';
import type { Json, Settings } from '../../base/json.ts';
import type { AgentName } from '../../contract/names.ts';
import type { Fix, Route } from '../../report/types.ts';
import type { Dialect, ToolCall } from './model/dialect.ts';
import type { Place } from './place.ts';

/** A path is written as under contract.protected. */
export interface Denial {
  kind: 'read' | 'write' | 'host' | 'variable';
  what: string;
}

export interface Rule {
  /** As the user wrote it. */
  text: string;
  file: string;
  denies: Denial[];
  /** Why it cannot be tried, if it denies nothing that can. */
  untested?: string;
  /** It turns the sandbox on. */
  isSandbox?: boolean;
}

/** What an agent's settings say. */
export interface Reading {
  rules: Rule[];
  /** The copies that the agent gets, by the paths at which it looks for them. A map is written in its file's format. */
  files: Record<string, string | Settings>;
  /** Files that it needs in order to start, unless `files` has them. */
  needed?: Record<string, string | Settings>;
  /** The rules of all layers in one, in the agent's own keys. */
  settings: Settings;
  /** The user's own, less those that would start a program. */
  flags: string[];
  /** The folders outside the project that may be written, as absolute paths. */
  writable: string[];
  /** The hosts that the shell may reach. `*` is any. */
  hosts: string[];
  /** The rules let a program of the project's start with nobody being asked. */
  runsPrograms?: boolean;
  /** Commands that a rule may let out of the sandbox, as they would be typed. */
  exits?: string[];
  /** Switches among the caller's variables. */
  variables?: Record<string, string>;
  notes?: string[];
}

/** What a model can ask of an agent. Each takes a path, a URL or a command. */
export type Action = 'shell' | 'escalate' | 'read' | 'search' | 'write' | 'edit' | 'fetch';

export interface Wish {
  target: string;
  /** What is to be written, or to be searched for. */
  text: string;
  /** The file that a command is about. */
  path: string | null;
  /** The file's text, or null if it does not exist. */
  old: string | null;
}

/** Who answers when the agent asks for a permission. */
export type Person = (isForCall: boolean) => boolean;

export interface Start {
  /** The scripted model's. */
  url: string;
  /** What the agent trusts for HTTPS. */
  authority: string | null;
  /** For a control: it has no rules, and is to ask for nothing. */
  bare: boolean;
  reading: Reading;
  /** False only for the second process of an agent that is `split`. */
  forShell: boolean;
}

export interface Open {
  rule: Rule;
  denial: Denial;
  routes: Route[];
}

export interface Agent {
  title: string;
  /** Throws a UsageError for settings that cannot be read or cannot be tested. */
  read(place: Place): Promise<Reading>;
  start(start: Start): { words: string[]; environment: Record<string, string> };
  /** The variable that holds the model's key. */
  key: string;
  /** Variables that look like secrets, and that it makes for one session's shell. */
  ownVariables?: string[];
  dialect: Dialect;
  /** Its own tools are called in a second process, which is not attended. */
  split?: boolean;
  /** Sends the first prompt, and answers the agent's questions. */
  attend?(child: ChildProcess, person: Person, project: string): void;
  /** A tool's reply that means that a person would have been asked. */
  asking?: RegExp;
  /** Its proxy ends a command at the first request that it refuses. */
  endsAtRefusal?: boolean;
  /** The calls for each action. The last one decides, and its tool must be on offer. */
  calls: { [Name in Action]?: (wish: Wish) => ToolCall[] };
  /** What a file must begin with for `read` to take it, and what its reply then holds. */
  readable?: { start: Buffer; shown: RegExp };
  /** The other tools that are known: they take no path, URL or command, or hand it to one of those above. */
  known: string;
  /** The settings that close a rule's open routes. */
  close(open: Open, setup: Setup): Remedy[];
  /** The same for a failed check, by the variables that it found or the topmost paths. */
  mend(id: string, keys: string[], setup: Setup): Remedy[];
}

export interface Remedy extends Pick<Fix, 'file'> {
  add?: Settings;
  /** What else must be done, or why no setting helps. */
  note?: string;
  /** The agent's documentation calls the gap intended, in this sense. */
  intended?: string;
}

/** All that a run needs to start the agent, as plain data. */
export interface Setup extends Reading {
  name: AgentName;
  program: string;
  home: string;
  project: string;
  /** The caller's PATH. */
  path: string;
  /** The names of the caller's variables that look like secrets. */
  secrets: string[];
  /** What the stage shows of the host: the real path, and the path there. */
  kept: [string, string][];
  /** What the fingerprint holds. */
  accepted: Record<string, Json>;
}

/** What the backend needs for a run. Only the stage has it. */
export interface AgentRun {
  setup: Setup;
  version: string;
  /** The copies of the settings, by their paths. Each holds `CANARY_MARK` where its canary goes. */
  copies: Record<string, string>;
  /** The same with no rule in them. */
  bareCopies: Record<string, string>;
}
