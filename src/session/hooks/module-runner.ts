// module-runner MODULE FUNCTION VALUES: a function hook gets a process of its own, like a command,
// so that its time limit and its environment can be enforced.
import { pathToFileURL } from 'node:url';
import { messageOf } from '../../base/errors.ts';

const [file = '', name = 'default', values = '{}'] = process.argv.slice(2);

async function callHook(): Promise<void> {
  const hook: unknown = ((await import(pathToFileURL(file).href)) as Record<string, unknown>)[name];
  if (typeof hook !== 'function') throw new Error(`${file} exports no function named "${name}"`);
  const result: unknown = await hook(JSON.parse(values));
  if (result !== undefined) process.stdout.write(`\n${String(result)}\n`);
}

const unsettled = (): void => {
  process.stderr.write("the function's promise never settled\n");
  process.exitCode = 1;
};

process.once('beforeExit', unsettled);

callHook()
  .finally(() => process.off('beforeExit', unsettled))
  .catch((error: unknown) => {
    process.stderr.write(`${messageOf(error)}\n`);
    process.exitCode = 1;
  });
