// The engine through the user's own client: for sudo, contexts, remote engines and Podman.
import { execa } from 'execa';
import type { Settings } from '../../base/json.ts';
import type { EngineAccess, ImageSettings, Inspection } from './access.ts';
import type { Client } from './address.ts';
import { askClient, clientOptions } from './client.ts';

export function clientAccess(client: Client): EngineAccess {
  const ask = async (...args: string[]): Promise<string> => (await askClient(client, args)).stdout;
  return {
    version: () => ask('version', '--format', '{{if .Server}}{{.Server.Version}}{{else}}{{.Client.Version}}{{end}}'),
    list: async () => {
      const lines = (await ask('ps', '--all', '--no-trunc', '--format', '@{{.ID}} {{.Command}}')).split(
        /^@(?=[0-9a-f]{64} )/m,
      );
      return lines.filter(Boolean).map((line) => ({ id: line.slice(0, 64), command: line.slice(65) }));
    },
    inspect: async (id) => (JSON.parse(await ask('container', 'inspect', id)) as [Inspection])[0],
    image: async (name) => {
      const [{ Config, Healthcheck }] = JSON.parse(await ask('image', 'inspect', '--', name)) as [
        ImageSettings & { Config: ImageSettings },
      ];
      // Podman has the health check beside the configuration.
      return { Healthcheck, ...Config };
    },
    network: async (name) => (JSON.parse(await ask('network', 'inspect', '--', name)) as [Settings])[0],
    logSize: async (id) => {
      let total = 0;
      const [program = '', ...words] = client.client;
      const logs = execa(program, [...words, 'logs', id], { ...clientOptions(client), buffer: false, all: true });
      logs.all.on('data', (chunk: Buffer) => (total += chunk.length));
      await logs;
      return total;
    },
    signal: async (id, signal) => void (await ask('kill', `--signal=${signal}`, id)),
    remove: async (id) => {
      await ask('kill', id).catch(() => 'it had already stopped');
      await ask('rm', '--force', '--volumes', id);
    },
    names: async (kind) => (await ask(kind, 'ls', '--format', '{{.Name}}')).split('\n'),
    isUsed: async ({ kind, name }) => (await ask('ps', '--all', '--quiet', `--filter=${kind}=${name}`)) !== '',
    discard: async ({ kind, name }) => void (await ask(kind, 'rm', '--', name)),
    execute: async (id, user, words) => void (await ask('exec', ...(user ? [`--user=${user}`] : []), id, ...words)),
    changed: async (id) => (await ask('diff', id)).split('\n').flatMap((line) => /^[AC] (.+)/.exec(line)?.[1] ?? []),
  };
}
