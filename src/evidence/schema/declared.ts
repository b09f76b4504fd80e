// A resolved contract, as a report stores it.
import {
  type Budget,
  type Contract,
  FOLDER_NAMES,
  type Owner,
  type ProviderSettings,
  type SandboxSettings,
  SYSCALL_GROUPS,
  type Terms,
} from '../../contract/types.ts';
import {
  among,
  anyMap,
  boolean,
  each,
  listOf,
  mapOf,
  number,
  orNull,
  record,
  type Schema,
  string,
  strings,
} from './parts.ts';

export const budget = record<Budget>(each(['processes', 'memory', 'disk', 'inodes', 'time'], number));

const terms = record<Terms>({
  ...each(FOLDER_NAMES, orNull(string)),
  ...each(['scratch', 'result', 'broker'], string),
  ...each(['mounts', 'environment', 'writable', 'devices', 'capabilities'], strings),
  ...each(['crashGrace', 'cancelGrace'], number),
  network: record({ allow: strings }),
  limits: mapOf(number),
  protected: record({ unreadable: strings, unwritable: strings }),
  syscalls: listOf(among(SYSCALL_GROUPS)),
  reuse: record({ paths: strings, retention: number }),
  enforcer: record({ program: orNull(string), environment: strings }),
  except: mapOf(string),
});

const hook: Schema = {
  ...record({ command: strings, module: string, function: string, timeout: number }, ['command', 'module', 'function']),
  anyOf: [record({ command: strings }), record({ module: string, function: string })],
};

const route = record({ method: string, path: string });

const ofKind = (kinds: string[], fields: Record<string, Schema>): Schema => record({ kind: among(kinds), ...fields });
const wording = each(['title', 'remedy'], orNull(string));

const ownCheck: Schema = {
  ...record({ id: string }),
  anyOf: [
    ofKind(['unreadable', 'unwritable'], { ...wording, path: string, orMissing: boolean }),
    ofKind(['refused'], {
      ...wording,
      command: strings,
      control: orNull(strings),
      orMissing: boolean,
      offline: boolean,
    }),
    ofKind(['reachable'], { ...wording, service: string }),
    ofKind(['module'], { module: string, offline: boolean }),
  ],
};

export const declared = record<Contract>(
  {
    version: { const: 1 },
    name: string,
    sandbox: record<SandboxSettings>(
      {
        command: orNull(strings),
        backend: among(['auto', 'command', 'engine']),
        probe: orNull(string),
        disposable: boolean,
        concurrency: number,
        startup: number,
        http: anyMap,
        module: string,
        options: anyMap,
      },
      ['http', 'module', 'options'],
    ),
    contract: terms,
    budget: mapOf(number),
    supervisor: mapOf(hook),
    provider: record<ProviderSettings>({
      environment: strings,
      mutation: route,
      lookup: route,
      header: string,
      replies: record(each(['committed', 'repeated', 'found', 'notFound'], record({ status: number, body: string }))),
    }),
    checks: listOf(ownCheck),
    artifacts: strings,
    owners: mapOf(record<Owner>({ owner: string, response: orNull(string) })),
  },
  ['owners'],
);
