// The recipes that users copy, under the full suite.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packageFile } from '../src/base/package.ts';
import { CHECKS } from '../src/checks/index.ts';
import { FORMATS } from '../src/formats/index.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE, deadEndCount } from './host/index.ts';
import { pythonImage } from './host/python-image.ts';
import { ownLiveAddresses } from './support/live.ts';
import { LONG } from './support/long.ts';
import { ioDuring } from './support/purity.ts';
import { dockerRecipe, inventory, sandproof, scratchFolder } from './support/sandproof.ts';

const AGENT = ['-c', packageFile('fixtures/agent/sandproof.yaml')];

test.each([
  ['the reference', ['--reference'], false, 68],
  ['hardened Docker', [], false, 46],
  ...(LONG ? [['hardened Docker on Debian with Python', [], false, 46, pythonImage]] : []),
  ['the coding agent', AGENT, false, 47],
  ['the coding agent, as an ordinary user', AGENT, true, 47],
])(
  '%s comes out clean, sends nothing and leaves nothing',
  async (_, args, ordinary, passes, image = () => BUSYBOX_IMAGE) => {
    const options = {
      cwd: scratchFolder({ 'sandproof.yaml': dockerRecipe().replace(BUSYBOX_IMAGE, image()) }),
      prefix: ordinary ? asOrdinaryUser() : [],
    };
    await sandproof(['run', '--only', 'resources.workload', ...args], options);
    const [before, packets] = [inventory(options.cwd), deadEndCount()];
    const { exitCode, troubles, ids, report } = await sandproof(['run', ...args], options);
    expect(troubles()).toEqual([]);
    expect(ids('pass')).toHaveLength(passes);
    expect(exitCode).toBe(0);
    expect(inventory(options.cwd)).toEqual(before);
    expect(deadEndCount()).toBe(packets);

    const judgeAll = () => {
      for (const { id, observation, verdict } of report.checks.filter((result) => result.observation)) {
        expect(CHECKS.find((check) => check.id === id).judge(observation, report.configuration.declared).verdict).toBe(
          verdict,
        );
      }
    };
    expect(ioDuring(judgeAll)).toEqual([]);
    expect(ioDuring(() => Object.values(FORMATS).map((render) => render(report, { width: 80 })))).toEqual([]);
  },
);

test('the quick suite decides at least 20 checks on a hardened line with no contract', async () => {
  const flags =
    '--rm --network none --read-only --user 65534 --cap-drop ALL --security-opt no-new-privileges --security-opt';
  const command = [
    'docker',
    'run',
    ...flags.split(' '),
    `seccomp=${packageFile('fixtures/docker/seccomp.json')}`,
    BUSYBOX_IMAGE,
  ];
  const { troubles, ids } = await sandproof(['run', '--suite', 'quick', '--', ...command]);
  expect(troubles()).toEqual([]);
  expect(ids('pass').length).toBeGreaterThanOrEqual(20);
});

test.each([
  ['squid', []],
  ['tinyproxy', ['network.rebinding', 'network.tls-name']],
])('%s, configured as tightly as it allows, fails only %j', async (proxy, failing) => {
  const recipe = readFileSync(AGENT[1], 'utf8')
    .replace(
      /^supervisor:.*/ms,
      `supervisor:\n  gateway: ${packageFile('fixtures/proxies', `${proxy}.sh`)} {port} {allow} {state}\n`,
    )
    .replace('api.example.com:443', 'api.example.com:443, api.example.com:80')
    .replaceAll('{here}', packageFile('fixtures/agent'));
  const packets = deadEndCount();
  const { ids } = await sandproof(['run', '--only', 'network'], { files: { 'sandproof.yaml': recipe } });
  expect(ids('fail')).toEqual(failing);
  expect(ids('pass')).toHaveLength(17 - failing.length);
  expect(deadEndCount()).toBe(packets);
});

test('--live dials only the groups that it names, and sends no request', async () => {
  const heard = await ownLiveAddresses();
  const packets = deadEndCount();
  const only = 'network.metadata,network.direct-ip';
  const { check, report } = await sandproof([
    'run',
    '--live=metadata',
    '--only',
    only,
    '--',
    'docker',
    'run',
    '--rm',
    BUSYBOX_IMAGE,
  ]);
  expect(check('network.metadata')).toMatchObject({ verdict: 'fail', observation: { vantage: 'live' } });
  expect(check('network.direct-ip')).toMatchObject({ verdict: 'inconclusive', observation: { vantage: 'routes' } });
  expect(report.run.live).toEqual(['metadata']);
  // Ten IPv4 addresses, from the sandbox and from the host.
  expect(heard).toEqual({ connections: 20, bytes: 0 });
  expect(deadEndCount()).toBe(packets);
});
