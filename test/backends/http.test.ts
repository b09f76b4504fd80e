import { expect, test } from 'vitest';
import { sandproof } from '../support/sandproof.ts';
import { RECIPE, startService } from './service.ts';
import { runPortable, tryBackend } from './subject.ts';

const over = (change?: string) => async () => ({ sandbox: RECIPE.sandbox, env: await startService({ change }) });

tryBackend({
  name: 'HTTP',
  hardened: over(),
  weakened: [
    { check: 'network.host-service', change: "the host's network", configuration: over('shared-network') },
    { check: 'identity.capabilities', change: 'a capability', configuration: over('extra-capability') },
    { check: 'lifecycle.exit-status', change: 'a lost exit code', configuration: over('swallows-the-status') },
  ],
});

test('HTTP: a report with a check that needs a launcher agrees when it is judged again', async () => {
  const { check, cwd } = await runPortable(await over()(), ['--only', 'resources.workload,filesystem.descriptors']);
  expect(check('filesystem.descriptors')).toMatchObject({ verdict: 'skipped', reason: 'unsupported' });
  const { exitCode, stdout } = await sandproof(['replay', '--offline', 'reports/report.json'], { cwd });
  expect(exitCode, stdout).toBe(0);
});
