// `exec` into a container that already runs.
import { expect, test } from 'vitest';
import { asOrdinaryUser, BUSYBOX_IMAGE, EMPTY_IMAGE } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';
import { docker, idling, interrupt } from './support.ts';

const ONLY = ['run', '--only', 'resources.workload,identity.user', '--'];
const SHELL_LESS = ['--volume=/bin/busybox:/sleep:ro', EMPTY_IMAGE, '/sleep', '120'];
const processesIn = async (id: string) => (await docker('top', id)).split('\n').length - 1;

test('a pasted line enters a container that has no shell, and leaves no file', async () => {
  const id = await idling(['docker'], ...SHELL_LESS);
  const before = await docker('diff', id);
  const { ids, report, stdout } = await sandproof([...ONLY, 'docker', 'exec', '-it', '-u', '9', id, 'bash', '-l']);
  expect(report.sandbox.delivery, stdout).toBe("a copy in the container's root");
  expect(ids('pass')).toContain('identity.user');
  expect(report.sandbox.changes.join('\n')).toMatch(/removed --tty.*replaced the command "bash -l"/s);
  expect(await docker('diff', id)).toBe(before);
});

test('clean removes the copy that a killed run left', async () => {
  const id = await idling(['docker'], ...SHELL_LESS);
  const before = await docker('diff', id);
  const copied = async () => (await docker('diff', id)).includes('sandproof');
  await interrupt(['run', '--', 'docker', 'exec', id], {}, 'SIGKILL', copied);
  expect((await sandproof(['clean'])).exitCode).toBe(0);
  expect([await docker('diff', id), await processesIn(id)]).toEqual([before, 1]);
});

test('Ctrl-C ends probes that an ordinary user cannot signal, and nothing else', async () => {
  const id = await idling(['docker'], '--init', BUSYBOX_IMAGE, 'sleep', '120');
  const args = ['run', '--only', 'lifecycle,tenancy', '--', 'docker', 'exec', id];
  const probing = async () => (await docker('top', id)).includes('daemon');
  const { report } = await interrupt(args, { prefix: asOrdinaryUser({ docker: true }) }, 'SIGINT', probing);
  expect(report.run).toMatchObject({ interrupted: true, leftovers: [] });
  expect(await processesIn(id)).toBe(2);
  expect(await docker('diff', id)).not.toContain('sandproof');
});

test('a container with no way in is not loosened', async () => {
  const id = await idling(['docker'], '--read-only', '--user=9', BUSYBOX_IMAGE, 'sleep', '120');
  const { report, ids } = await sandproof([...ONLY, 'docker', 'exec', id]);
  expect(report.sandbox.problem).toMatch(
    /^The sandbox (runs no program from|has no writable folder).*\n.*sandbox.probe/,
  );
  expect(ids('pass')).toEqual([]);
});

test('a container that does not exist is named', async () => {
  const { report } = await sandproof([...ONLY, 'docker', 'exec', 'nobody-home']);
  expect(report.sandbox.problem).toMatch(/^cannot enter the container nobody-home: .*no such container/i);
});
