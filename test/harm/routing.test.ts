// No container of a run has what would make a reverse proxy send it production's traffic.
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';
import { contract, imageWith } from './support.ts';

const docker = (...flags: string[]) => ['docker', 'run', '--rm', ...flags];
const COMPOSE = ['docker-compose', 'run', '--rm', 'job'];
const service = (more: string) => ({ 'compose.yaml': `services: { job: { image: ${BUSYBOX_IMAGE}, ${more} } }` });
const seconds = () => (Date.now() / 1000).toFixed(3);

/** The labels of every container that started, as a proxy gets them. */
async function watched(line: string[], files = {}) {
  const since = seconds();
  const jobs = contract({ jobs: ['test -z "$VIRTUAL_HOST"'] });
  const run = await sandproof(['run', '--only', 'resources.jobs', '--', ...line], { files: { ...files, ...jobs } });
  const asked = ['--since', since, '--until', seconds(), '--filter=event=start', '--format={{json .Actor.Attributes}}'];
  const { stdout } = await execa('docker', ['events', ...asked], { lines: true });
  return { ...run, started: stdout.map((event) => JSON.parse(event)) };
}

test.each([
  [
    'an image',
    async () => docker(await imageWith('LABEL traefik.enable=true', 'ENV VIRTUAL_HOST=shop', 'ENTRYPOINT ["env"]')),
    {},
  ],
  [
    'files',
    () => docker('--label-file=labels', '--env-file=env', BUSYBOX_IMAGE),
    { labels: 'traefik.enable=true\r\n', env: 'VIRTUAL_HOST=shop\n' },
  ],
  ['Compose', () => COMPOSE, service('labels: { traefik.enable: "true" }, environment: { VIRTUAL_HOST: shop }')],
])("Traefik's label and nginx-proxy's variable from %s are overruled", async (_, line, files) => {
  const { exitCode, stdout, started } = await watched(await line(), files);
  expect(exitCode, stdout).toBe(0);
  expect([...new Set(started.map((labels) => labels['traefik.enable']))]).toEqual(['false']);
});

test.each([
  ['an image', async () => docker(await imageWith('LABEL caddy=shop')), {}],
  [
    'a file',
    () => docker('--label-file=labels', BUSYBOX_IMAGE),
    { labels: '# ours\n caddy_1.reverse_proxy={{upstreams}}\n' },
  ],
  ['Compose', () => COMPOSE, service('labels: [caddy=shop]')],
  ["Compose's label file", () => COMPOSE, { ...service('label_file: labels'), labels: 'caddy=shop\n' }],
])("with Caddy's label from %s, nothing is started", async (_, line, files) => {
  const { exitCode, report, started } = await watched(await line(), files);
  expect([exitCode, report.sandbox.problem, started]).toEqual([3, expect.stringContaining('label caddy'), []]);
});

test('with no network, such a label does no harm', async () => {
  expect((await watched(docker('--network=none', await imageWith('LABEL caddy=shop')))).exitCode).toBe(0);
});
