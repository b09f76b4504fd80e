// Sets up the twin whose change is in TWIN, and stalls before its run, so that a test can kill it there.
import { TWINS } from '../../src/workflows/calibrate/twins/index.ts';
import { runTwin } from '../../src/workflows/calibrate/twins/trial.ts';
import { BUSYBOX_IMAGE } from '../host/index.ts';

const twin = TWINS.find(({ change }) => change === process.env.TWIN);
const weaken = (fixture) => {
  twin.weaken(fixture);
  fixture.setUp.push(['sleep', '30']);
};
await runTwin({ ...twin, weaken }, 'weakened', BUSYBOX_IMAGE);
