// The recipes for source code, copied as a user would copy them, with their runtimes at hand.
import { once } from 'node:events';
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { RUNTIMES } from '../../scripts/lib/runtimes.mjs';
import { packageFile } from '../../src/base/package.ts';
import { asOrdinaryUser } from '../host/index.ts';
import { scratchFolder } from '../support/sandproof.ts';

const MODULES = join(RUNTIMES, 'node_modules');
export const CODEX = join(MODULES, '@openai');
const PROGRAMS = ['@deno/linux-x64-glibc', '@cloudflare/workerd-linux-64/bin', '.bin'].map((folder) =>
  join(MODULES, folder),
);

/** Codex refuses a home in the temporary folder. */
export const NOT_TEMPORARY = '/var/tmp';

export const asUser = {
  prefix: asOrdinaryUser(),
  env: { PATH: [...PROGRAMS, packageFile('node_modules/.bin'), process.env.PATH].join(':') },
};

/** In a file of the recipe, one text in place of another. */
export type Edit = [file: string, old: string, now: string];

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  server.close();
  return port;
}

async function serve(cwd: string, words: string[], port: number) {
  const [program, ...args] = [...asUser.prefix, ...words];
  const server = execa(program, args, { cwd, env: asUser.env, stdio: 'ignore', reject: false, killSignal: 'SIGKILL' });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  const calls = () => once(connect(port, '127.0.0.1').end(), 'connect');
  await expect.poll(calls, { timeout: 60_000 }).toEqual([]);
}

/** Gives its folder and its contract, once its service listens if it has one. */
export async function useRecipe(name: string, ...edits: Edit[]) {
  const [cwd, port] = [scratchFolder({}, name === 'codex' ? NOT_TEMPORARY : undefined), await freePort()];
  cpSync(packageFile('fixtures', name), cwd, { recursive: true });
  if (name === 'pyodide') cpSync(join(MODULES, name), join(cwd, 'node_modules', name), { recursive: true });
  if (name === 'quickjs') symlinkSync(MODULES, join(cwd, 'node_modules'));
  for (const [file, old, now] of edits) {
    const text = readFileSync(join(cwd, file), 'utf8');
    expect(text).toContain(old);
    writeFileSync(join(cwd, file), text.replace(old, now));
  }
  for (const file of readdirSync(cwd).filter((one) => /\.(yaml|capnp|toml)$/.test(one))) {
    const text = readFileSync(join(cwd, file), 'utf8');
    writeFileSync(
      join(cwd, file),
      text.replace(/:878[78]/, `:${port}`).replace('/usr/local/lib/node_modules/@openai', CODEX),
    );
  }
  if (name === 'workerd') await serve(cwd, ['workerd', 'serve', '--experimental', 'config.capnp'], port);
  if (name === 'python-worker') await serve(cwd, ['./serve.sh', String(port)], port);
  const contract = () => parse(readFileSync(join(cwd, 'sandproof.yaml'), 'utf8').replaceAll('{here}', cwd));
  return { ...asUser, cwd, contract };
}

/** The worker runs each job in its own process, with the same globals. */
export const WARM: Edit = [
  'worker.py',
  'def run(code, caller):\n',
  `SCOPE = {}


def run(code, caller):
    import contextlib, io
    with contextlib.redirect_stdout(io.StringIO()) as output:
        exec(code, SCOPE)
    return output.getvalue(), 0
`,
];
