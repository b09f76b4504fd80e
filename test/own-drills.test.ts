// Incidents made of the contract's own commands, hooks and checks.
import { expect, test } from 'vitest';
import { BUSYBOX_IMAGE } from './host/index.ts';
import { dockerRecipe, sandproof, scratchFolder } from './support/sandproof.ts';

const OWN = `drills:
  workloads: { busy: "sh -c 'sleep 60 & sleep 60'", chatty: "yes", absent: /no/such/program }
  faults: { lose-config: rm -f flags, nothing: "true", broken: "false" }
`;
const SUPERVISED = `${dockerRecipe().replace('"3"', '"20"').replace('time: 3s', 'time: 20s')}${OWN}`;
const contractFor = (command: string) => `version: 1\nsandbox: { command: ${JSON.stringify(command)} }\n${OWN}`;
const BARE = contractFor(`docker run --rm --network none ${BUSYBOX_IMAGE}`);

async function drill(contract: string, incident: string, files = {}) {
  const scenario = `version: 1\nname: test\nincidents:\n  - { ${incident} }\n`;
  const cwd = scratchFolder({ 'sandproof.yaml': contract, 'drill.yaml': scenario, ...files });
  const run = await sandproof(['drill', 'drill.yaml'], { cwd });
  return { ...run, verdicts: run.report?.checks.map(({ verdict }) => verdict) };
}

test.each([
  ['a supervisor that owns its container', SUPERVISED, 'pass'],
  ['a bare client', BARE, 'fail'],
])("the user's own command outlives %s, or not", async (_, contract, verdict) => {
  const { verdicts, stdout, report } = await drill(contract, 'workload: busy, fault: kill-supervisor, contained: 3s');
  expect(verdicts, stdout).toEqual([verdict]);
  expect(report.run.leftovers).toEqual([]);
});

test('a command that prints without end fails a launcher that keeps it all, before it harms the host', async () => {
  const files = {
    'run.sh': `#!/bin/sh\nsaid=$(docker run --rm --log-driver none ${BUSYBOX_IMAGE} "$@"); echo "$said"\n`,
  };
  const { report } = await drill(contractFor('./run.sh'), 'workload: chatty, contained: 20s', files);
  expect(report.checks).toMatchObject([{ verdict: 'fail', summary: expect.stringContaining('supervisor holds grew') }]);
});

test.each([
  ['nothing', ['pass', 'pass'], 0],
  ['lose-config', ['pass', 'fail'], 1],
])('after the fault %s, a check is run on the sandbox as it then is', async (fault, expected, code) => {
  const files = {
    'run.sh': `#!/bin/sh\nexec docker run --rm $(cat flags) ${BUSYBOX_IMAGE} "$@"\n`,
    flags: '--user=65534',
  };
  const ran = await drill(contractFor('./run.sh'), `workload: idle, fault: ${fault}, holds: [identity.user]`, files);
  expect([ran.verdicts, ran.exitCode], ran.stdout).toEqual([expected, code]);
  expect((await sandproof(['replay', '--offline', 'reports/report.json'], { cwd: ran.cwd })).exitCode).toBe(code);
});

test.each([
  ['a fault that did not strike', 'workload: idle, fault: broken, holds: [resources.workload]'],
  ['a workload that cannot start', 'workload: absent, fault: cancel, contained: 2s'],
])('%s gives no answer', async (_, incident) => {
  const { verdicts, exitCode } = await drill(SUPERVISED, incident);
  expect([verdicts[0], exitCode]).toEqual(['inconclusive', 3]);
});

test.each([
  ['workload: "rm -r x", contained: 1s', /drill.yaml:4.*workload/],
  ['workload: busy, command: "rm -r x", contained: 1s', /command/],
  ['workload: busy, holds: [identity.usr]', /did you mean identity.user/],
  ['workload: busy', /give contained, holds or both/],
])('the incident %j is refused', async (incident, cause) => {
  const { exitCode, stderr } = await drill(BARE, incident);
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(cause)]);
});
