// A contract as the rest of the product sees it, and as a report stores it: defaults filled in, commands split into

import { Type } from 'typebox';
import {
  among,
  boolean,
  each,
  listOf,
  literal,
  mapOf,
  number,
  optional,
  orNull,
  publish,
  record,
  settings,
  string,
  strings,
} from '../base/schema.ts';
import type { HttpSettings, JupyterSettings, McpSettings } from './hosted-types.ts';
// words, paths absolute, sizes in bytes and times in milliseconds. schema.ts says what each key means.
import {
  AGENT_NAMES,
  BUDGET_NAMES,
  DIALECTS,
  FOLDER_NAMES,
  HOOK_NAMES,
  LIMIT_NAMES,
  PROMISES,
  SYSCALL_GROUPS,
} from './names.ts';

const sandbox = record({
  /** Null until a command is given, in the file or after `--`. For a hosted sandbox, words that only describe it. */
  command: orNull(strings),
  backend: among(['auto', 'command', 'engine']),
  probe: orNull(string),
  disposable: boolean,
  ...each(['concurrency', 'startup'], number),
  // These are absent for a command, so that its fingerprint does not depend on them.
  http: optional(Type.Unsafe<HttpSettings>({ type: 'object' })),
  mcp: optional(Type.Unsafe<McpSettings>({ type: 'object' })),
  jupyter: optional(Type.Unsafe<JupyterSettings>({ type: 'object' })),
  module: optional(string),
  remote: optional(boolean),
  agent: optional(record({ name: among(AGENT_NAMES), flags: strings, promises: strings })),
  like: optional(string),
  copy: optional(record({ uncopied: strings, perJob: mapOf(string) })),
  dialect: optional(among(DIALECTS)),
  language: optional(among(['javascript', 'python'])),
  options: optional(settings),
});

const terms = record({
  /** Where the sandbox sees each of the run's folders. */
  ...each(FOLDER_NAMES, orNull(string)),
  ...each(['scratch', 'result', 'broker'], string),
  /** Capabilities are in capitals, without `CAP_`. */
  ...each(['mounts', 'environment', 'writable', 'devices', 'capabilities'], strings),
  bindings: optional(strings),
  capacity: optional(number),
  manifest: optional(record(each(['file', 'text', 'entry', 'separator'], string))),
  ...each(['crashGrace', 'cancelGrace'], number),
  network: record({
    allow: strings,
    ...each(['deny', 'listen', 'peers'], optional(strings)),
    resolve: optional(mapOf(string)),
  }),
  limits: record(each(LIMIT_NAMES, optional(number))),
  protected: record({ unreadable: strings, unwritable: strings }),
  syscalls: listOf(among(SYSCALL_GROUPS)),
  reuse: record({ paths: strings, retention: number }),
  enforcer: record({ program: orNull(string), environment: strings }),
  except: mapOf(string),
});

const hook = Type.Union([
  record({ command: strings, timeout: number }),
  record({ module: string, function: string, timeout: number }),
]);

/** `path` may hold a query, `*` for one segment, and `{key}`. */
const route = record({ method: string, path: string });

const reply = record({ status: number, body: string });

const provider = record({
  environment: strings,
  mutation: route,
  lookup: route,
  header: string,
  replies: record({
    ...each(['committed', 'repeated', 'found', 'notFound'], reply),
    ...each(['inProgress', 'refused'], optional(reply)),
  }),
});

const named = { id: string, title: orNull(string), remedy: orNull(string) };

const ownCheck = Type.Union([
  record({ ...named, kind: among(['unreadable', 'unwritable']), path: string, orMissing: boolean }),
  record({
    ...named,
    kind: literal('refused'),
    command: strings,
    control: orNull(strings),
    orMissing: boolean,
    offline: boolean,
  }),
  record({ ...named, kind: literal('reachable'), service: string }),
  record({ id: string, kind: literal('module'), module: string, offline: boolean }),
]);

const keys = {
  version: literal(1),
  name: string,
  sandbox,
  contract: terms,
  /** Only what the file sets; the defaults supply the rest. */
  budget: record(each(BUDGET_NAMES, optional(number))),
  supervisor: record(each(HOOK_NAMES, optional(hook))),
  provider,
  checks: listOf(ownCheck),
  artifacts: strings,
};

const commands = mapOf(strings);
const owners = record(each(PROMISES, optional(record({ owner: string, response: orNull(string) }))));

export const resolvedSchema = publish(
  record({
    ...keys,
    owners,
    evidence: optional(commands),
    jobs: optional(commands),
    drills: optional(record({ workloads: commands, faults: commands })),
  }),
  undefined,
  { required: Object.keys(keys) },
);
