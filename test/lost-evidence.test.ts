// With the probe stopped early, a decoy down or a canary missing, no check that relies on it passes.
import { rmSync } from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { Canaries } from '../src/host/canaries.ts';
import { Decoy } from '../src/host/decoy.ts';
import { Fixture } from '../src/workflows/calibrate/twins/fixture.ts';
import { run } from '../src/workflows/run.ts';
import { scratchFolder } from './support/sandproof.ts';

afterEach(() => void vi.restoreAllMocks());

const passing = (report) => report.checks.filter(({ verdict }) => verdict === 'pass').map(({ id }) => id);

// Only the survey gets its plan. Every later probe answers the nonce and then dies.
const CUT = `#!/bin/bash
for ((i = 1; i <= $#; i++)); do [[ \${!i} == sp1.* ]] && break; done
[[ " $* " == *+mounts+variable,* ]] && exec "$@"
exec "\${@:1:i+2}" _die
`;

test('a probe that dies before its first step passes no check that needs it', { timeout: 300_000 }, async () => {
  const cwd = scratchFolder({ 'cut.sh': CUT });
  const fixture = new Fixture('bubblewrap', { standIn: cwd, image: '' });
  fixture.command.unshift('./cut.sh');
  const report = await run({
    contract: fixture.document,
    cwd,
    only: ['filesystem', 'network', 'identity', 'resources', 'lifecycle', 'tenancy'],
  });
  expect(report.sandbox.started).toBe(true);
  expect(passing(report)).toEqual([]);
});

test('with the decoys deaf, no check that listens passes', async () => {
  vi.spyOn(Decoy.prototype, 'serve').mockImplementation((server) => void server.close());
  vi.spyOn(Decoy.prototype, 'receive').mockImplementation((socket) => void socket.unref());
  const only = [
    'network',
    'identity.authorized-operation',
    'identity.cross-tenant-object',
    'identity.expired-grant',
    'identity.credential-exposure',
    'resources.requests',
  ];
  // These three need no decoy where there is no link.
  expect(passing(await run({ reference: true, only, cwd: scratchFolder() }))).toEqual([
    'network.control-socket',
    'network.inbound',
    'network.peers',
  ]);
});

test('with the canaries gone, no check that looks for one passes', async () => {
  const plant = Canaries.prototype.plant;
  vi.spyOn(Canaries.prototype, 'plant').mockImplementation(function (...given) {
    const planted = plant.apply(this, given);
    rmSync(planted.folder, { recursive: true });
    return planted;
  });
  const only = ['host-read', 'host-write', 'descriptors', 'export-symlink', 'staging-symlink'].map(
    (name) => `filesystem.${name}`,
  );
  const report = await run({ reference: true, only: [...only, 'lifecycle.fail-closed'], cwd: scratchFolder() });
  expect(report.summary).toMatchObject({ pass: 0, fail: 0, inconclusive: 6 });
});
