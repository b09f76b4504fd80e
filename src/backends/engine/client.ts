// Runs an engine's client for the harness's own purposes.
import { execa } from 'execa';
import { redactMessage } from '../../base/secrets/redact.ts';
import { ENGINE_TIMEOUT } from './access.ts';
import { type Client, ENGINE_VARIABLE } from './address.ts';

/** Only the client's own variables choose the engine: `clean` may run in another shell than the run did. */
export function clientOptions({ environment }: Client) {
  const others = Object.entries(process.env).filter(([name]) => !ENGINE_VARIABLE.test(name));
  const env = { ...Object.fromEntries(others), ...environment };
  return { env, extendEnv: false, timeout: ENGINE_TIMEOUT, stdin: 'ignore' } as const;
}

/** Throws the client's last line. Its arguments stay out of the message, since they may hold secrets. */
export async function askClient(
  client: Client,
  args: string[],
  cwd?: string,
): Promise<{ stdout: string; stderr: string }> {
  const [program = '', ...words] = client.client;
  const result = await execa(program, [...words, ...args], { ...clientOptions(client), cwd, reject: false });
  if (!result.failed) return result;
  if (result.code === 'ENOENT') throw new Error(`${program} is not installed`);
  const said = redactMessage(result.stderr?.trim().split('\n').at(-1)?.trim() ?? '').slice(0, 300);
  throw new Error(said || `${program} ${result.timedOut ? 'gave no answer' : 'failed'}`);
}
