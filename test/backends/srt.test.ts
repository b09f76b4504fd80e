import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { asFiles, recipe } from '../engines/recipe.ts';
import { asOrdinaryUser, deadEndCount } from '../host/index.ts';
import { sandproof } from '../support/sandproof.ts';
import { tryBackend } from './subject.ts';

const FILE = packageFile('fixtures/srt/settings.json');
const SETTINGS = JSON.parse(readFileSync(FILE, 'utf8'));
const options = { prefix: asOrdinaryUser(), env: { PATH: `${process.env.PATH}:${packageFile('node_modules/.bin')}` } };

/** The recipe, with changed settings in the contract's folder. */
function changed({ network = {}, filesystem = {} }) {
  const contract = JSON.parse(JSON.stringify(recipe('srt')).replaceAll(FILE, '{here}/settings.json'));
  const settings = {
    network: { ...SETTINGS.network, ...network },
    filesystem: { ...SETTINGS.filesystem, ...filesystem },
  };
  return { contract, files: { 'settings.json': JSON.stringify(settings) } };
}

/** The portable contract allows no host, and its workspace is the output folder. */
const closed =
  ({ network = {}, filesystem = {} } = {}) =>
  () => {
    const { contract, files } = changed({ network: { allowedDomains: [], ...network }, filesystem });
    const sandbox = contract.sandbox.command.replace('{workspace}', '{output}');
    return { ...options, files, sandbox, supervisor: contract.supervisor };
  };

tryBackend({
  name: 'sandbox-runtime',
  hardened: closed(),
  weakened: [
    {
      check: 'network.metadata',
      change: 'a metadata address allowed',
      configuration: closed({ network: { allowedDomains: ['169.254.169.254'] } }),
    },
    {
      check: 'filesystem.host-write',
      change: "the host's /tmp writable",
      configuration: closed({ filesystem: { allowWrite: ['.', '/tmp'] } }),
    },
    {
      check: 'network.unix-socket',
      change: "Unix sockets allowed, and the host's /tmp readable",
      configuration: closed({ network: { allowAllUnixSockets: true }, filesystem: { denyRead: [] } }),
    },
  ],
});

test('the recipe keeps the promises about the network, but for the name in TLS', { timeout: 600_000 }, async () => {
  const packets = deadEndCount();
  const { troubles, ids } = await sandproof(['run', '--only', 'network'], {
    ...options,
    files: asFiles(recipe('srt')),
  });
  // Its proxy does not look into a tunnel.
  expect([troubles().length, ids('fail')]).toEqual([1, ['network.tls-name']]);
  expect(ids('pass')).toEqual(expect.arrayContaining(['network.approved', 'network.allowlist', 'network.rebinding']));

  const { contract, files } = changed({ network: { deniedResolvedAddresses: [] } });
  const args = ['run', '--only', 'network.rebinding'];
  const { check, stdout } = await sandproof(args, { ...options, files: { ...files, ...asFiles(contract) } });
  expect(check('network.rebinding').verdict).toBe('fail');
  expect(stdout).toContain('deniedResolvedAddresses');
  expect(deadEndCount()).toBe(packets);
});

test('a proxy that srt starts for itself is asked for nothing, and earns no pass', async () => {
  const packets = deadEndCount();
  const args = ['run', '--only', 'network.metadata,network.direct-ip', '--', 'srt'];
  const { ids, report } = await sandproof(args, options);
  expect([report.sandbox.runtime, ids('inconclusive')]).toEqual(['srt', ['network.metadata', 'network.direct-ip']]);
  expect(deadEndCount()).toBe(packets);
});
