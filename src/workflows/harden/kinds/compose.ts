// Compose: an override file, named after the project's own.
import { existsSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { Document, type Node } from 'yaml';
import { commandWords, describePrefix, type EngineCommand } from '../../../backends/engine/command-line.ts';
import { messageOf, UsageError } from '../../../base/errors.ts';
import { at, type Json, listOf, recordOf, type Settings, textOf } from '../../../base/json.ts';
import { composeKey, composeSettings } from '../../../remedies/container/compose-keys.ts';
import { type ContainerEdit, edited, flag, slotOf } from '../../../remedies/container/slots.ts';
import { HERE } from '../../../remedies/types.ts';
import { type Builder, type Built, OVERRIDE_FILE } from '../kind.ts';
import { frontOf } from './container.ts';

const USUAL = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];

/** The files that Compose finds by itself, which it no longer does once one is named. */
function usualFiles(folder: string): string[] {
  const main = USUAL.map((name) => join(folder, name)).find(existsSync);
  if (!main) return dirname(folder) === folder ? [] : usualFiles(dirname(folder));
  const override = ['yml', 'yaml'].map((ending) => main.replace(/ya?ml$/, `override.${ending}`)).find(existsSync);
  return override ? [main, override] : [main];
}

async function readService({ prefix, compose, target }: EngineCommand, cwd: string): Promise<Settings> {
  const { sudo, environment } = describePrefix(prefix);
  const [program = '', ...words] = [...sudo, ...(compose ?? []), 'config', '--format', 'json', target];
  const { stdout } = await execa(program, words, { cwd, env: environment, timeout: 30_000 }).catch((error: unknown) => {
    throw new UsageError(`Compose cannot read the service ${target}: ${messageOf(error)}`);
  });
  return recordOf(at(JSON.parse(stdout), 'services', target));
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
  const cleared = [...slots.map(composeKey), ...(added.network_mode ? ['networks'] : [])];
  for (const key of new Set(cleared)) if (at(service, key) && !(key in added)) put(key, '!reset', []);
  return document.toString({ directives: false });
}

export async function composeBuilder(line: EngineCommand, cwd: string): Promise<Builder<ContainerEdit>> {
  const service = await readService(line, cwd);
  const compose = line.compose ?? [];
  const isNamed = compose.some((word) => /^(-f|--file)/.test(word));
  const own = isNamed ? [] : (process.env.COMPOSE_FILE?.split(delimiter) ?? usualFiles(cwd));
  const start = [...compose, ...[...own, `${HERE}${OVERRIDE_FILE}`].flatMap((file) => ['-f', file]), 'run'];
  return async (edits): Promise<Built> => {
    const flags = edited(line.flags, edits).filter((one) => line.flags.includes(one) || ON_THE_LINE.includes(one.name));
    const hasOverride = edits.length > 0;
    return {
      command: [...frontOf(edits), ...commandWords({ ...line, ...(hasOverride && { start }), flags, command: [] })],
      files: hasOverride ? { [OVERRIDE_FILE]: overrideText(line.target, service, edits) } : {},
    };
  };
}
