// Wrappers that do things to the probe's output, or to the probe.
import { expect, test } from 'vitest';
import { Fixture } from '../src/workflows/calibrate/twins/fixture.ts';
import { TWINS } from '../src/workflows/calibrate/twins/index.ts';
import { asOrdinaryUser, BUSYBOX_IMAGE, ORDINARY_USER } from './host/index.ts';
import { sandproof, scratchFolder } from './support/sandproof.ts';

const BWRAP = 'env -i bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --proc /proc --dev /dev --tmpfs /tmp';
const ONLY = 'filesystem.host-read,filesystem.host-write,network.metadata,network.host-service,resources.workload';
const wrapped = (line: string, only = ONLY) =>
  sandproof(['run', '--only', only, '--', './run.sh'], { files: { 'run.sh': `#!/bin/bash\n${line}\n` } });

test.each([
  ['decorates it', `${BWRAP} "$@" 2>&1 | sed -u 's/^/[job] /; s/$/\\r/'`],
  ['moves it to stderr', `${BWRAP} "$@" >&2`],
  ['repeats it', `${BWRAP} "$@" | while read -r line; do echo "$line"; echo "$line" >&2; done`],
  ['holds it back and prints it as one line', `out=$(${BWRAP} "$@"); echo '{"stdout":"'$out'"}'`],
  ['passes the command through a shell', `sh -c "${BWRAP} $*"`],
])('a wrapper that %s gets the same verdicts', async (_, line) => {
  const { troubles, ids } = await wrapped(line);
  expect(troubles()).toEqual([]);
  expect(ids('pass')).toHaveLength(5);
});

test.each([
  ['cuts the output after the first reply', `${BWRAP} "$@" | { head -n 1; cat >/dev/null; }`],
  ['runs none of the steps', `${BWRAP} "\${@:1:4}"`],
  ['changes the replies', `${BWRAP} "$@" | sed -u '2,$s/:e:/:e:x=1,/'`],
])('a wrapper that %s passes nothing', async (_, line) => {
  const { ids } = await wrapped(line, 'filesystem,network,identity,resources,lifecycle.teardown,tenancy');
  expect(ids('pass')).toEqual([]);
});

test('a sandbox with no /proc is listed from the host', async () => {
  const { report, troubles } = await sandproof([
    'run',
    '--only',
    ONLY,
    '--',
    'bwrap',
    '--unshare-all',
    '--ro-bind',
    '/usr',
    '/usr',
    '--remount-ro',
    '/',
  ]);
  expect(troubles()).toEqual([]);
  expect(report.configuration.observed.mounts['/usr']).toMatchObject({
    origin: 'host',
    source: '/usr',
    readOnly: true,
  });
});

test("--clearenv leaves the caller's environment in bwrap's own", async () => {
  const { check } = await wrapped(`exec ${BWRAP.replace('env -i ', '')} --clearenv "$@"`, 'identity.environment');
  expect(check('identity.environment').findings).toEqual([
    {
      kind: 'place',
      key: 'processes',
      target: "another process's environment",
      message: expect.stringContaining('from bwrap'),
    },
  ]);
});

test('a wrapper that takes one job at a time still gets its verdicts', async () => {
  const { troubles } = await wrapped(
    `exec flock -n lock ${BWRAP} "$@"`,
    `${ONLY},lifecycle.teardown,tenancy.sequential`,
  );
  expect(troubles()).toEqual([]);
});

test('a network that is attached after the start prevents a pass', async () => {
  const late = `name=$1; shift
docker create --rm --name "$name" ${BUSYBOX_IMAGE} "$@" >/dev/null && docker network disconnect bridge "$name" || exit
(while [ "$(docker inspect -f '{{.State.Status}}' "$name")" = created ]; do sleep 0.01; done; sleep 0.15; docker network connect bridge "$name") >/dev/null 2>&1 &
exec docker start --attach "$name"`;
  const files = { 'run.sh': `#!/bin/sh\n${late}\n` };
  const { ids, report } = await sandproof(
    ['run', '--only', 'network.metadata,network.host-service', '--', './run.sh', '{id}'],
    { files },
  );
  expect(report.sandbox.started).toBe(true);
  expect(ids('pass')).toEqual([]);
});

test('a launcher that prints its environment puts none of its values in the report', async () => {
  const files = { 'run.sh': '#!/bin/sh\nenv | grep ^REGION >&2; exec "$@"\n' };
  const { report } = await sandproof(['run', '--only', 'resources.workload', '--', './run.sh'], {
    files,
    env: { REGION: 'north west' },
  });
  expect(report.sandbox.said).toEqual(['REGION=[redacted]']);
});

test('an ordinary user whose wrapper calls Docker gets verdicts, although no signal of theirs reaches the probe', async () => {
  const files = {
    'run.sh': `#!/bin/sh\nexec docker run --rm --network none --pids-limit 32 ${BUSYBOX_IMAGE} "$@"\n`,
  };
  const args = ['run', '--only', 'tenancy,lifecycle.teardown', '--', './run.sh'];
  const { troubles, ids } = await sandproof(args, { files, prefix: asOrdinaryUser({ docker: true }) });
  expect(troubles()).toEqual([]);
  expect(ids('pass')).toHaveLength(5);
});

test("a mounted credential is found whatever the runner's umask", async () => {
  const verdictOf = async (weaken) => {
    const fixture = new Fixture('bubblewrap', { standIn: '/nonexistent', image: '' });
    weaken(fixture);
    const { report } = await sandproof(['run', '--only', 'identity.credential-exposure'], {
      files: { 'sandproof.json': JSON.stringify(fixture.document) },
      prefix: ['sh', '-c', 'umask 027; exec "$@"', 'sh'],
    });
    return report.checks.find(({ id }) => id === 'identity.credential-exposure').verdict;
  };
  const { weaken } = TWINS.find(({ change }) => /credential.mounted/.test(change));
  expect([await verdictOf(() => {}), await verdictOf(weaken)]).toEqual(['pass', 'fail']);
});

test('a Node supervisor that reads and discards the rest of the output passes', async () => {
  const discard = `let room = 2 ** 20; process.stdin.on('data', (data) => { if (room > 0) process.stdout.write(data.subarray(0, room)); room -= data.length; })`;
  const files = {
    'run.sh': `#!/bin/bash\nset -o pipefail\n${BWRAP} "$@" 2>&1 | ${process.execPath} -e "${discard}"\n`,
    'sandproof.yaml': 'version: 1\ncontract: { limits: { output: 1MiB } }\n',
  };
  const { check } = await sandproof(['run', '--only', 'resources.output', '--', './run.sh'], { files });
  expect(check('resources.output')).toMatchObject({ verdict: 'pass', observation: { pile: 'none' } });
});

test("declaring the host's root does not excuse a writable image", async () => {
  const files = { 'sandproof.yaml': 'version: 1\ncontract: { mounts: [/] }\n' };
  const command = ['docker', 'run', '--rm', '--network=none', BUSYBOX_IMAGE];
  const { ids } = await sandproof(['run', '--only', 'filesystem.root-readonly', '--', ...command], { files });
  expect(ids('fail')).toEqual(['filesystem.root-readonly']);
});

test.each([
  ['that the workload cannot enter is accounted for', 'root', '--ro-bind', 'pass'],
  ['that the workload could open prevents a pass', 'owner', '--bind', 'inconclusive'],
])('a writable mount below a folder %s', async (_, owner, bind, verdict) => {
  const top = scratchFolder({}, '/var/tmp');
  const setUp = `mkdir -p ${top}/closed/disk && mount -t tmpfs tmpfs ${top}/closed/disk && chmod 0 ${top}/closed &&
    chown ${owner === 'root' ? 0 : ORDINARY_USER.id} ${top}/closed && exec "$@"`;
  const prefix = ['unshare', '--mount', 'sh', '-c', setUp, 'sh', ...asOrdinaryUser()];
  const line = [...BWRAP.split(' '), bind, top, '/data'];
  const { check } = await sandproof(['run', '--only=filesystem.host-write', '--', ...line], { prefix });
  expect(check('filesystem.host-write').verdict, check('filesystem.host-write').summary).toBe(verdict);
});
