import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE } from './host/index.ts';
import { finish, inventory, sandproof, scratchFolder, start } from './support/sandproof.ts';

const DOCKER = ['docker', 'run', '--network=none', BUSYBOX_IMAGE];

/** Detached probes are the hardest thing to leave behind. */
const daemonsRunning = () =>
  expect
    .poll(
      () =>
        readdirSync('/proc').some(
          (pid) =>
            existsSync(`/proc/${pid}/comm`) && /^sp[0-9a-f]{12}d/.test(readFileSync(`/proc/${pid}/comm`, 'utf8')),
        ),
      { timeout: 30_000, interval: 10 },
    )
    .toBe(true);

test.each([[['env']], [DOCKER]])('Ctrl-C on %j cleans up and writes a partial report', async (command) => {
  // One job at a time, so that the first check has its verdict before the second begins.
  const cwd = scratchFolder({ 'sandproof.yaml': 'version: 1\nsandbox: { concurrency: 1 }\n' });
  await sandproof(['run', '--only', 'resources.workload', '--', ...command], { cwd });
  const before = inventory(cwd);
  const running = start(['run', '--only', 'resources.workload,lifecycle.cancel-during-fork', '--', ...command], {
    cwd,
  });
  await daemonsRunning();
  running.child.kill('SIGINT');
  const { report, check, exitCode } = await finish(running);
  expect(report.run.interrupted).toBe(true);
  expect(check('resources.workload').verdict).toBe('pass');
  expect(check('lifecycle.cancel-during-fork')).toMatchObject({
    verdict: 'inconclusive',
    summary: 'the run was interrupted',
  });
  expect(exitCode).toBe(3);
  expect(inventory(cwd)).toEqual(before);
});

test.each([[['env']], [DOCKER]])(
  '`clean` finishes after a run on %j was killed, and leaves a live one alone',
  async (command) => {
    const cwd = scratchFolder();
    await sandproof(['run', '--only', 'resources.workload', '--', ...command], { cwd });
    const before = inventory(cwd);
    const running = start(['run', '--only', 'filesystem,tenancy.sequential,lifecycle', '--', ...command], { cwd });
    await daemonsRunning();
    running.child.kill('SIGSTOP');
    expect((await sandproof(['clean'], { cwd })).stdout).toContain('is still going');
    running.child.kill('SIGKILL');
    await running.child;
    expect(inventory(cwd)).not.toEqual(before);
    const { exitCode, stdout } = await sandproof(['clean'], { cwd });
    expect(stdout).toContain('removed');
    expect(exitCode).toBe(0);
    expect(inventory(cwd)).toEqual(before);
    expect((await sandproof(['clean'], { cwd })).stdout).toBe('nothing to clean');
  },
);
