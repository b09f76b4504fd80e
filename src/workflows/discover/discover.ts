// What can be tested here. It asks the engines and reads files, and starts nothing.
import { existsSync, readdirSync } from 'node:fs';
import { parseDocument } from 'yaml';
import { findProgram } from '../../backends/agent/installation.ts';
import { messageOf } from '../../base/errors.ts';
import { at, type Json, keysOf } from '../../base/json.ts';
import { decodeText, readBytes, unreadable } from '../../base/read-file.ts';
import { joinWords } from '../../base/words.ts';
import { AGENT_NAMES } from '../../contract/names.ts';
import { workloads } from './cluster.ts';
import { containersOf } from './containers.ts';
import type { Testable } from './types.ts';

const isInstalled = (program: string): boolean => findProgram(program, process.env.PATH ?? '') !== undefined;

const entry = (kind: Testable['kind'], name: string, ...words: string[]): Testable => ({
  kind,
  name,
  members: [],
  command: joinWords(['sandproof', ...words]),
});

/** In the order in which Compose looks for them. */
const COMPOSE_FILES = ['compose.yaml', 'compose.yml', 'docker-compose.yml', 'docker-compose.yaml'];

async function services(): Promise<Testable[]> {
  const file = COMPOSE_FILES.find((name) => existsSync(name));
  if (!file) return [];
  // Compose's own tags, such as !reset, are only warnings here.
  const document = parseDocument(decodeText(readBytes(file, unreadable(file, 'Compose file'))), { merge: true });
  if (document.errors[0]) throw new Error(`${file} is not YAML, at line ${document.errors[0].linePos?.[0].line}`);
  const names = keysOf(at(document.toJS() as Json, 'services'));
  return names.map((name) => entry('compose', name, 'run', '--', 'docker', 'compose', 'run', '--rm', name));
}

async function devcontainers(): Promise<Testable[]> {
  const named = existsSync('.devcontainer')
    ? readdirSync('.devcontainer').map((name) => `.devcontainer/${name}/devcontainer.json`)
    : [];
  const files = ['.devcontainer/devcontainer.json', '.devcontainer.json', ...named].filter((file) => existsSync(file));
  const client = isInstalled('devcontainer') ? ['devcontainer'] : ['npx', '@devcontainers/cli'];
  return files.map((file) =>
    entry('devcontainer', file, 'run', '--', ...client, 'exec', '--workspace-folder', '.', '--config', file),
  );
}

/** `troubles` has one line for each place that could not be asked. */
export async function discover(): Promise<{ found: Testable[]; troubles: string[] }> {
  const ask = (program: string, list: () => Promise<Testable[]>): Promise<Testable[]> =>
    isInstalled(program) ? list() : Promise.resolve([]);
  const docker = ask('docker', () => containersOf('docker', Promise.resolve([])));
  const taken = docker.then(
    (groups) => groups.flatMap(({ members }) => members),
    () => [],
  );
  const places = {
    Docker: docker,
    Podman: ask('podman', () => containersOf('podman', taken)),
    Kubernetes: ask('kubectl', workloads),
    Compose: services(),
    devcontainer: devcontainers(),
  };
  const outcomes = await Promise.allSettled(Object.values(places));
  const agents = AGENT_NAMES.filter(isInstalled).map((name) => entry('agent', name, 'agent', name));
  return {
    found: [...outcomes.flatMap((one) => (one.status === 'fulfilled' ? one.value : [])), ...agents],
    troubles: outcomes.flatMap((one, index) =>
      one.status === 'rejected' ? `${Object.keys(places)[index]} is not listed: ${messageOf(one.reason)}` : [],
    ),
  };
}
