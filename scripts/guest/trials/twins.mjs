// Checks on their hardened fixtures and their twins.
import { prove } from '../../../src/workflows/calibrate/prove.ts';
import { TWINS } from '../../../src/workflows/calibrate/twins/index.ts';
import { hardenedRuns, runTwin } from '../../../src/workflows/calibrate/twins/trial.ts';
import { patience, request } from './common.mjs';

const { only, deadline, image } = request;

export async function* twinsOn(runtime) {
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
