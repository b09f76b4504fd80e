// The engine through the user's own client: for sudo, contexts, remote engines and Podman.
import { execa } from 'execa';
import { ENGINE_TIMEOUT, type EngineAccess, type Inspection } from './access.ts';

export function clientAccess([program = '', ...words]: string[], env: Record<string, string>): EngineAccess {
  const options = { env, timeout: ENGINE_TIMEOUT, stdin: 'ignore' } as const;
  const ask = async (...args: string[]): Promise<string> => (await execa(program, [...words, ...args], options)).stdout;
  return {
    version: () => ask('version', '--format', '{{if .Server}}{{.Server.Version}}{{else}}{{.Client.Version}}{{end}}'),
    list: async () => {
      const lines = (await ask('ps', '--all', '--no-trunc', '--format', '@{{.ID}} {{.Command}}')).split(
        /^@(?=[0-9a-f]{64} )/m,
      );
      return lines.filter(Boolean).map((line) => ({ id: line.slice(0, 64), command: line.slice(65) }));
    },
    inspect: async (id) => (JSON.parse(await ask('container', 'inspect', id)) as [Inspection])[0],
    logSize: async (id) => {
      let total = 0;
      const logs = execa(program, [...words, 'logs', id], { ...options, buffer: false, all: true });
      logs.all.on('data', (chunk: Buffer) => (total += chunk.length));
      await logs;
      return total;
    },
    remove: async (id) => {
      await ask('kill', id).catch(() => 'it had already stopped');
      await ask('rm', '--force', '--volumes', id);
    },
  };
}
