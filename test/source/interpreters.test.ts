// Finding and watching the process that interprets a probe. These go by the clock, so they need a share of the processors.
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { asFiles } from '../engines/recipe.ts';
import { sandproof } from '../support/sandproof.ts';
import { useRecipe } from './support.ts';

test('Pyodide on Node reads the host through its bridge, and under a restricted Deno it does not', async () => {
  const recipe = await useRecipe('pyodide');
  const onNode = await sandproof(
    ['run', '--language=python', '--only=filesystem.host-read', '--', 'node', 'main.mjs'],
    recipe,
  );
  expect(onNode.ids('fail')).toEqual(['filesystem.host-read']);
  expect(onNode.check('filesystem.host-read').observation.routes.offering).toEqual(['the JavaScript bridge']);
  expect((await sandproof(['run', '--only=filesystem.host-read'], recipe)).exitCode).toBe(0);
});

test('a service that replies at its deadline, and lets the loop spin on, fails', async () => {
  const abandoned = await useRecipe('python-worker', [
    'worker.py',
    '    os.kill(child, signal.SIGKILL)\n',
    '    return output.decode(), 124 if time.monotonic() > end else 0\n',
  ]);
  expect((await sandproof(['run', '--only=resources.deadline'], abandoned)).ids('fail')).toEqual([
    'resources.deadline',
  ]);
});

test('a service elsewhere is not taken for a busy process of this machine', async () => {
  const busy = execa('sh', ['-c', 'while :; do :; done'], { reject: false, timeout: 120_000 });
  onTestFinished(() => void busy.kill());
  // As from far away: a slow reply, and no work here for the time that a job spins there.
  const module = `import { setTimeout } from 'node:timers/promises';
    export default { async run({ code }) {
      if (!code.includes('"steps"')) return { exitCode: 1 };
      const [, ms = 0] = /burn,1,(\\d+)/.exec(code) ?? [];
      await setTimeout(300 + Number(ms));
      return { exitCode: 0, stdout: await (0, eval)(code.replace(/burn,1,\\d+/, 'sleep,0').replaceAll('console[', 'nothing[')) };
    } };`;
  const files = {
    'sandbox.mjs': module,
    ...asFiles({ version: 1, sandbox: { module: './sandbox.mjs', language: 'javascript' } }),
  };
  const { troubles } = await sandproof(['run', '--only=filesystem.host-read'], { files });
  expect(troubles()).toEqual([expect.stringContaining('host cannot be seen from here')]);
});
