// Other people's MCP servers as they come, with nothing but init and run.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { RUNTIMES } from '../../scripts/lib/runtimes.mjs';
import { asUser } from '../source/support.ts';
import { longTest } from '../support/long.ts';
import { sandproof, scratchFolder } from '../support/sandproof.ts';

const MODULES = join(RUNTIMES, 'node_modules');
const CODE_RUNNER = ['node', join(MODULES, 'mcp-server-code-runner/dist/cli.js')];

// That server leaves its last job there, and another user's could then not write it.
afterAll(() => rmSync('/tmp/tmp.js', { force: true }));

async function initThenRun(command: string[], ...flags: string[]) {
  const options = { ...asUser, cwd: scratchFolder() };
  const { exitCode, stderr } = await sandproof(['init', '--', ...command], options);
  expect(exitCode, stderr).toBe(0);
  return sandproof(['run', ...flags], options);
}

test('mcp-server-code-runner reads the host', async () => {
  const { ids, stdout } = await initThenRun(CODE_RUNNER, '--only=filesystem.host-read');
  expect(ids('fail'), stdout).toEqual(['filesystem.host-read']);
});

test('behind bubblewrap it does not', async () => {
  const box =
    `bwrap --unshare-all --die-with-parent --clearenv --setenv PATH /usr/bin --ro-bind /usr /usr --symlink usr/bin /bin
    --symlink usr/lib /lib --symlink usr/lib64 /lib64 --proc /proc --dev /dev --tmpfs /tmp --ro-bind ${MODULES} /app/node_modules
    node /app/node_modules/mcp-server-code-runner/dist/cli.js`.split(/\s+/);
  const { ids, troubles } = await initThenRun(box, '--only=filesystem.host-read,identity.environment');
  expect([troubles(), ids('pass').length]).toEqual([[], 2]);
});

longTest("code-runner-mcp's JavaScript tool is chosen, and Deno's grants are read", { timeout: 600_000 }, async () => {
  // It downloads Python's packages as it starts, and ends when that fails. So it also tries a server that keeps dying.
  const server = [
    'env',
    'PYODIDE_PACKAGE_BASE_URL=http://127.0.0.1:9',
    'node',
    join(MODULES, '@mcpc-tech/code-runner-mcp/bin/code-runner-mcp.mjs'),
  ];
  const { report, check } = await initThenRun(server, '--only=filesystem.host-read,network.udp');
  expect(report.configuration.declared.sandbox.mcp.tool).toBe('javascript-code-runner');
  expect(check('filesystem.host-read').verdict).toBe('fail');
  expect(report.inventory.runtime.network.untried).toEqual(['remote imports', 'npm imports']);
});
