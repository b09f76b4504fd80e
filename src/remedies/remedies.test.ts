import { expect, test } from 'vitest';
import { splitWords } from '../base/words.ts';
import { CHECKS } from '../checks/index.ts';
import { adviceFrom, generalRemedies, remedyFor } from './index.ts';
import { plainSituation } from './situation.ts';

const hostMount = (point: string) => ({
  point,
  owner: 'host',
  origin: 'host',
  kind: 'folder',
  sources: ['/srv/data'],
  readOnly: false,
});

function advice(id: string, line: string, more = {}, target = '') {
  const runtime = line.startsWith('bwrap') ? 'bubblewrap' : 'docker';
  return remedyFor(id, runtime, { ...plainSituation(runtime, splitWords(line)), ...more }, [
    { kind: 'variable', key: target, message: '' },
  ]);
}

test.each([
  ['docker run -v /srv/data:/data:z image', 'remove -v /srv/data:/data:z'],
  ['docker run --mount type=bind,src=/srv/data,dst=/data/ image', 'remove --mount type=bind,src=/srv/data,dst=/data/'],
  ['bwrap --unshare-pid --proc /proc --bind /srv/data /data', 'remove --bind /srv/data /data'],
])('the fix for %s names what was typed', (line, fix) => {
  expect(advice('filesystem.host-read', line, { mounts: [hostMount('/data')] })).toBe(fix);
});

test('Compose is given its own keys, and a secret is named without its value', () => {
  expect(advice('resources.memory', 'docker compose run job')).toBe('add mem_limit: 512m, memswap_limit: 512m');
  expect(advice('identity.environment', 'docker run -e API_TOKEN=abc image', {}, 'API_TOKEN')).toBe(
    'remove --env API_TOKEN',
  );
});

test('no fix raises a limit, or takes away a network that the contract allows', () => {
  const limits = { memory: 64 * 2 ** 20 };
  expect(advice('resources.memory', 'docker run --memory 64m image', { limits })).toBe('add --memory-swap=64m');
  expect(advice('network.direct-ip', 'docker run image', { needsNetwork: true })).not.toMatch(/^add|-v \{gateway\}/);
});

test('no advice closes /dev/shm, which multiprocessing needs', () => {
  for (const { id } of CHECKS) expect(Object.values(generalRemedies(id)).join()).not.toMatch(/--ipc[ =]none/);
});

test("a fix in a program's words names each key once", () => {
  const adds = [
    ['HostConfig.Tmpfs: {"/a": "size=1m"}', 'User: "1"'],
    ['HostConfig.Tmpfs: {"/b": ""}'],
    ['cap_add=["A"]'],
    ['cap_add=["B"]'],
  ];
  expect(adviceFrom(adds.map((one) => ({ adds: one })))).toBe(
    'add HostConfig.Tmpfs: {"/a": "size=1m", "/b": ""}, User: "1", cap_add=["A", "B"]',
  );
});
