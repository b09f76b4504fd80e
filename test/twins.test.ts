// Every check passes on a hardened fixture and fails on its weakened twins, on real backends.
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { KERNEL } from '../scripts/guest/kernel.mjs';
import { CHECKS } from '../src/checks/index.ts';
import { judge } from '../src/checks/judge.ts';
import { TWINS } from '../src/workflows/calibrate/twins/index.ts';
import { hardenedRuns, runTwin } from '../src/workflows/calibrate/twins/trial.ts';
import { BUSYBOX_IMAGE, deadEndCount } from './host/index.ts';
import { passesWithout } from './support/evidence.ts';
import { ownLiveAddresses } from './support/live.ts';
import { record } from './support/observations.ts';

/** Where a runtime has no setting that could break the promise, or cannot make it. */
const NO_TWIN = {
  'filesystem.descriptors docker': 'the engine passes no descriptor on',
  'identity.no-new-privileges bubblewrap': 'bwrap always sets it',
  'lifecycle.orphans bubblewrap': 'its first process always reaps',
  'resources.io bubblewrap': 'the reference writes to no disk',
};

test('every check has a twin, and those of the runtime have one on each backend', () => {
  const has = (id, runtime?) => TWINS.some((twin) => twin.check === id && (!runtime || twin.runtime === runtime));
  expect(CHECKS.filter(({ id }) => !has(id)).map(({ id }) => id)).toEqual([]);
  const ofRuntime = CHECKS.filter(({ subject }) => subject === 'runtime');
  const missing = ofRuntime.flatMap(({ id }) =>
    ['docker', 'bubblewrap'].flatMap((runtime) => (has(id, runtime) ? [] : `${id} ${runtime}`)),
  );
  expect(missing.sort()).toEqual(Object.keys(NO_TWIN).sort());
  expect(TWINS.filter(({ check }) => !CHECKS.some(({ id }) => id === check))).toEqual([]);
});

test('public failures are among the twins', () => {
  expect(new Set(TWINS.flatMap(({ regression }) => regression ?? [])).size).toBe(34);
});

const OPTIONS = { live: true, kernel: KERNEL };

const hardened = hardenedRuns(TWINS, BUSYBOX_IMAGE, OPTIONS);

describe.each(TWINS.map((twin) => [twin.check, twin.runtime, twin.change, twin] as const))(
  '%s on %s: %s',
  (id, _, __, twin) => {
    const noKernel = twin.runtime === 'microvm' && !process.env.CI && !existsSync(KERNEL);
    test.skipIf(noKernel)(
      'passes when hardened and fails when weakened, and no loss of evidence makes a pass',
      async () => {
        if (twin.live) await ownLiveAddresses();
        const packets = deadEndCount();
        const [strong, weak] = [await hardened(twin), await runTwin(twin, 'weakened', BUSYBOX_IMAGE, OPTIONS)];
        const [kept, broken] = [strong, weak].map(({ checks }) => checks.find((result) => result.id === id));
        expect(`${kept.verdict}: ${kept.summary}`).toMatch(/^pass/);
        expect(`${broken.verdict}: ${broken.summary} ${weak.sandbox.problem ?? ''}`).toMatch(/^fail/);
        expect(broken.remedy).toBeTruthy();
        expect(weak.configuration.declared.contract).toEqual(strong.configuration.declared.contract);
        expect(weak.configuration.fingerprint).not.toBe(strong.configuration.fingerprint);
        expect(weak.run.leftovers).toEqual([]);
        expect(deadEndCount()).toBe(packets);

        const check = CHECKS.find((one) => one.id === id);
        const contract = weak.configuration.declared;
        const rejudged = (result, observation = result.observation) =>
          judge(check, observation, result.extent, contract).verdict;
        expect([rejudged(kept), rejudged(broken)]).toEqual(['pass', 'fail']);
        expect(passesWithout(check, kept.observation, contract)).toEqual([]);
        expect(passesWithout(check, broken.observation, contract, { wording: true })).toEqual([]);
        if (process.env.RECORD) record(twin, kept, broken, contract);
      },
    );
  },
);
