import { execa } from 'execa';
import { expect, onTestFinished } from 'vitest';
import { until } from '../../src/base/time.ts';
import { finish, start } from '../support/sandproof.ts';

export const docker = async (...args: string[]) => (await execa('docker', args)).stdout;

/** Starts a container that idles until the test ends, and gives its id. */
export async function idling([program = '', ...words]: string[], ...args: string[]) {
  const { stdout: id } = await execa(program, [...words, 'run', '-d', '--network=none', '--stop-timeout=0', ...args]);
  onTestFinished(async () => void (await execa(program, [...words, 'rm', '--force', id])));
  return id;
}

/** Runs the command, and signals it once `begun` holds. */
export async function interrupt(
  args: string[],
  options: Parameters<typeof start>[1],
  signal: NodeJS.Signals,
  begun: () => Promise<unknown>,
) {
  const started = start(args, options);
  expect(await until(begun, 60_000, 20)).toBeTruthy();
  expect(started.child.kill(signal)).toBe(true);
  return finish(started);
}
