// What runs in the cgroup v2 guest, as a service of its systemd. Each trial prints one line.
import { mkdtempSync, readFileSync } from 'node:fs';
import { release } from 'node:os';
import { execa } from 'execa';
import { packageFile } from '../../src/base/package.ts';
import { cgroupLimitsOf } from '../../src/host/cgroups.ts';
import { prove } from '../../src/workflows/calibrate/prove.ts';
import { Fixture } from '../../src/workflows/calibrate/twins/fixture.ts';
import { TWINS } from '../../src/workflows/calibrate/twins/index.ts';
import { hardenedRuns, runTwin } from '../../src/workflows/calibrate/twins/trial.ts';
import { placements } from './placements.mjs';

const { parts, only, deadline, image } = JSON.parse(readFileSync(packageFile('request.json'), 'utf8'));
const DELEGATE = packageFile('fixtures/reference/delegate.sh');
/** Only the deadline's own check waits for it, so the others can have a later one for nothing. */
const patience = deadline * 6;
const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);

function tell(held, line) {
  console.log(`${held ? 'ok    ' : 'NOT OK'} ${String(seconds()).padStart(5)} s  ${line}`);
  return held;
}

async function* twinsOn(runtime) {
  const isAsked = ({ check }) => only.some((one) => check === one || check.startsWith(`${one}.`));
  const twins = TWINS.filter((twin) => twin.runtime === runtime && isAsked(twin) && !twin.live);
  const ofDeadline = ({ check }) => check === 'resources.deadline';
  yield* proofs(
    twins.filter((twin) => !ofDeadline(twin)),
    patience,
  );
  yield* proofs(twins.filter(ofDeadline), deadline);
}

async function* proofs(twins, deadline) {
  const hardened = hardenedRuns(twins, image, { deadline });
  for (const twin of twins) {
    const summaries = [];
    const noted = ({ checks, run }) => {
      if (run.leftovers.length > 0) throw new Error(`it left ${run.leftovers.join(', ')}`);
      const { verdict, summary, observation } = checks.find(({ id }) => id === twin.check);
      summaries.push(verdict === 'inconclusive' ? JSON.stringify(observation) : summary);
    };
    const side = (start) => () => start().then((report) => noted(report) ?? report);
    const weakened = () => runTwin(twin, 'weakened', image, { deadline });
    const { standing, why } = await prove(
      twin,
      side(() => hardened(twin)),
      side(weakened),
    );
    yield [
      standing === 'proven',
      `${twin.check} on ${twin.runtime}: ${why.split('\n').slice(0, 2).join(' ')} [${summaries.join(' | ')}]`,
    ];
  }
}

/** A check can pass without the host's reading of a cgroup, so that is tried by itself. */
async function limitsAsRead() {
  const flags =
    '--network=none --pids-limit=64 --memory=128m --memory-swap=192m --cpus=0.5 --device-write-bps=/dev/vda:4mb';
  const { stdout: id } = await execa('docker', ['run', '--detach', ...flags.split(' '), image, 'sleep', '600']);
  const { stdout: pid } = await execa('docker', ['inspect', '--format', '{{.State.Pid}}', id]);
  const read = cgroupLimitsOf(Number(pid));
  await execa('docker', ['rm', '--force', id]);
  const set = { processes: 64, memory: 128 << 20, swap: 64 << 20, cpu: 0.5, io: 4 << 20 };
  const same = Object.entries(set).every(([name, amount]) => read[name] === amount);
  return [same, `a container's limits, as the host reads them: ${JSON.stringify(read)}`];
}

const PARTS = {
  placements() {
    const standIn = mkdtempSync('/tmp/placements-');
    return placements(new Fixture('bubblewrap', { standIn, image, deadline: patience }).document, DELEGATE);
  },
  bubblewrap: () => twinsOn('bubblewrap'),
  async *docker() {
    await execa('systemctl', ['start', 'docker']).catch(() => console.log(readFileSync('/run/docker.log', 'utf8')));
    await execa('docker', ['load', '--input', packageFile('image.tar')]);
    const { stdout } = await execa('docker', [
      'info',
      '--format',
      '{{.ServerVersion}} {{.CgroupDriver}} {{.CgroupVersion}}',
    ]);
    yield [stdout.endsWith(' 2'), `Docker's version, driver and cgroup version: ${stdout}`];
    yield await limitsAsRead();
    yield* twinsOn('docker');
  },
};

const groups = readFileSync('/proc/self/cgroup', 'utf8').trim();
// The reference launcher needs a delegated cgroup, and gets one here as it would from a user.
if (!groups.endsWith('/supervisor')) {
  await execa(DELEGATE, process.argv, { stdio: 'inherit', reject: false });
} else {
  const results = [tell(/^0::\S+$/.test(groups), `Linux ${release()} has only cgroup v2: ${groups}`)];
  for (const part of parts) {
    const before = results.length;
    for await (const [held, line] of PARTS[part]()) results.push(tell(held, line));
    if (results.length === before) console.log(`Nothing in ${only.join()} has a twin on ${part}.`);
  }
  const broken = results.filter((held) => !held).length;
  if (results.length === 1) console.log('Nothing was tried.');
  else
    console.log(
      `${broken ? `${broken} of ${results.length} trials failed` : `All ${results.length} trials held`}, in ${seconds()} s.`,
    );
}
