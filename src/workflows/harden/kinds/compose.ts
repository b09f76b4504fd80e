// Compose: an override file, named after the project's own.
import { join } from 'node:path';
import { execa } from 'execa';
import { Document, type Node } from 'yaml';
import { commandWords, describePrefix, type EngineCommand } from '../../../backends/engine/command-line.ts';
import { composeKey, composeSettings } from '../../../backends/engine/writing/compose-keys.ts';
import { type ContainerEdit, edited, flag, slotOf } from '../../../backends/engine/writing/slots.ts';
import { UsageError } from '../../../base/errors.ts';
import { at, isSame, type Json, listOf, recordOf, type Settings, textOf } from '../../../base/json.ts';
import { redactMessage } from '../../../base/secrets/redact.ts';
import { HERE } from '../../../settings/edits.ts';
import { type Builder, type Built, OVERRIDE_FILE } from '../kind.ts';
import { entrypointOn, frontOf, swapping } from './container.ts';

/** The whole project, as Compose reads it with these words in front of `config`. */
async function readProject({ prefix, target }: EngineCommand, compose: string[], cwd: string): Promise<Json> {
  const { sudo, environment } = describePrefix(prefix);
  const [program = '', ...words] = [...sudo, ...compose, 'config', '--format', 'json', target];
  const { stdout, stderr, failed } = await execa(program, words, {
    cwd,
    env: environment,
    timeout: 30_000,
    reject: false,
  });
  if (failed) throw new UsageError(`Compose cannot read the service ${target}: ${redactMessage(stderr.trim())}`);
  return JSON.parse(stdout) as Json;
}

/** Compose stops looking for files once one is named. So these words name all that it used, and give the same project. */
async function namingFiles(line: EngineCommand, project: Json, files: string[], cwd: string): Promise<string[]> {
  const compose = line.compose ?? [];
  if (compose.some((word) => /^(-f|--file)/.test(word))) return compose;
  const named = [...compose, ...files.flatMap((file) => ['-f', file])];
  // It reads .env beside the first file, and no longer in the working folder.
  for (const words of [named, [...named, '--env-file', join(cwd, '.env')]])
    if (files.length > 0 && isSame(await readProject(line, words, cwd).catch(() => null), project)) return words;
  throw new UsageError('harden cannot tell which files make up the Compose project; name each with -f');
}

/** The slot of each entry in a service's lists. */
const SLOTS: Record<string, (entry: Json) => string> = {
  volumes: (entry) => slotOf(flag('volume', textOf(at(entry, 'target')))),
  tmpfs: (entry) => slotOf(flag('tmpfs', textOf(entry))),
  devices: (entry) => slotOf(flag('device', textOf(at(entry, 'source') ?? entry))),
  cap_add: (entry) => slotOf(flag('cap-add', textOf(entry))),
  security_opt: (entry) => slotOf(flag('security-opt', textOf(entry))),
};

/** Flags that belong to `compose run` itself. */
const ON_THE_LINE = ['rm'];

/** Compose refuses a service with `deploy.resources.limits` unless those agree with these keys. */
const DEPLOY_LIMITS = { pids_limit: 'pids', mem_limit: 'memory', cpus: 'cpus' };

/** An override adds to a list, so one that loses an entry is replaced whole. */
function overrideText(name: string, service: Settings, edits: ContainerEdit[]): string {
  const flags = edited([], edits).filter((one) => !ON_THE_LINE.includes(one.name));
  const slots = [...edits.flatMap(({ unset = [] }) => unset), ...flags.map(slotOf)];
  const added = composeSettings(flags);
  const document = new Document({ services: { [name]: added } }, { version: '1.1' });
  const put = (key: string, tag: string, value: Json): void =>
    document.setIn(['services', name, key], Object.assign(document.createNode(value) as Node, { tag }));
  for (const [key, slot] of Object.entries(SLOTS)) {
    const entries = listOf(at(service, key));
    const kept = entries.filter((entry) => !slots.includes(slot(entry)));
    if (kept.length < entries.length) put(key, '!override', [...kept, ...listOf(at(added, key))]);
  }
  const limits = Object.entries(DEPLOY_LIMITS).flatMap(([key, limit]) => (key in added ? [[limit, added[key]]] : []));
  if (at(service, 'deploy', 'resources', 'limits') && limits.length > 0)
    document.setIn(
      ['services', name, 'deploy'],
      document.createNode({ resources: { limits: Object.fromEntries(limits) } }),
    );
  const cleared = [...slots.map(composeKey), ...(added.network_mode ? ['networks'] : [])];
  for (const key of new Set(cleared)) if (at(service, key) && !(key in added)) put(key, '!reset', []);
  return document.toString({ directives: false });
}

export async function composeBuilder(line: EngineCommand, cwd: string): Promise<Builder<ContainerEdit>> {
  const project = await readProject(line, line.compose ?? [], cwd);
  const service = recordOf(at(project, 'services', line.target));
  let named: string[] | undefined;
  return {
    line,
    entrypoint: entrypointOn(line) ?? (Array.isArray(service.entrypoint) ? service.entrypoint.length > 0 : undefined),
    async learn({ composeFiles = [] }) {
      named = await namingFiles(line, project, composeFiles, cwd);
    },
    async build(changes, swaps): Promise<Built> {
      const edits = swaps.length > 0 ? [...changes, swapping(line.flags, swaps)] : changes;
      const flags = edited(line.flags, edits).filter(
        (one) => line.flags.includes(one) || ON_THE_LINE.includes(one.name),
      );
      if (edits.length === 0) return { command: commandWords({ ...line, command: [] }), files: {} };
      named ??= await namingFiles(line, project, [], cwd);
      const start = [...named, '-f', `${HERE}${OVERRIDE_FILE}`, 'run'];
      return {
        command: [...frontOf(edits), ...commandWords({ ...line, start, flags, command: [] })],
        files: { [OVERRIDE_FILE]: overrideText(line.target, service, edits) },
      };
    },
  };
}
