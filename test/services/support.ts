// Services that were written for their own libraries, for the length of one test.
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { pythonImage } from '../host/python-image.ts';

const PROGRAMS = {
  dockerode: [process.execPath, 'with-dockerode.mjs'],
  'docker-py': ['/usr/bin/python3', 'with_docker_py.py'],
  exec: [process.execPath, 'with-exec.mjs'],
};

export async function serving(name: keyof typeof PROGRAMS, env: Record<string, string> = {}) {
  const [program, file] = PROGRAMS[name];
  const server = execa(program, [fileURLToPath(new URL(file, import.meta.url))], {
    env: { IMAGE: pythonImage(), ...env },
    reject: false,
  });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  const url = String(await once(server.stdout, 'data')).trim();
  const contract = `version: 1
sandbox:
  language: python
  http:
    url: ${url}
    body: { code: "{code}" }
    reply: { stdout: output, exitCode: status }
`;
  const job = async (code: string) => (await fetch(url, { method: 'POST', body: JSON.stringify({ code }) })).json();
  return { files: { 'sandproof.yaml': contract }, job };
}

/** Makes a container that is removed when the test ends, and gives its name. */
export async function made(client: string[], action: string, ...args: string[]) {
  const [program = '', ...words] = client;
  const name = `original-${Math.random().toString(36).slice(2)}`;
  onTestFinished(
    async () => void (await execa(program, [...words, 'rm', '--force', '--volumes', name], { reject: false })),
  );
  await execa(program, [
    ...words,
    action,
    ...(action === 'run' ? ['-d'] : []),
    `--name=${name}`,
    '--stop-timeout=0',
    ...args,
  ]);
  return name;
}

export const decided = (run) => run.ids('pass').length + run.ids('fail').length;
