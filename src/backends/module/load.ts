// Loads `sandbox.module`, and refuses one of the wrong shape.
import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '../../base/errors.ts';
import { within } from '../../base/time.ts';
import type { SandboxModule } from './types.ts';

const LOADING_MS = 30_000;

export async function loadSandboxModule(file: string): Promise<SandboxModule> {
  const refusal = (why: string): UsageError => new UsageError(`sandbox.module ${file} ${why}`);
  // The query keeps a process that runs twice from running an older file than it fingerprints.
  const loaded = await within(import(`${pathToFileURL(file).href}?${statSync(file).mtimeMs}`), LOADING_MS).catch(
    (error: unknown) => {
      throw refusal(`could not be loaded: ${messageOf(error)}`);
    },
  );
  if (!loaded) throw refusal(`was still loading after ${LOADING_MS / 1000} s`);
  const module = loaded.default ?? loaded;
  if (typeof module.run !== 'function')
    throw refusal('has no run function; write export default { async run(job) {...} }');
  const wrong = ['cancel', 'remove', 'describe'].find(
    (name) => !['undefined', 'function'].includes(typeof module[name]),
  );
  if (wrong) throw refusal(`has a ${wrong} that is not a function`);
  return module;
}
