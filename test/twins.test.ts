// Every check passes on a hardened fixture and fails on its weakened twins, on real backends.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { TWINS } from '../fixtures/twins/index.ts';
import { runTwin } from '../fixtures/twins/trial.ts';
import { CHECKS } from '../src/checks/index.ts';
import { judge } from '../src/checks/judge.ts';
import { BUSYBOX_IMAGE, deadEndCount } from './host/index.ts';
import { erase, leavesOf, remove } from './support/evidence.ts';

const NO_DOCKER_TWIN = ['network.metadata'];

test('every check has a twin, and those of the runtime have one on each backend', () => {
  const has = (id, runtime?) => TWINS.some((twin) => twin.check === id && (!runtime || twin.runtime === runtime));
  expect(CHECKS.filter(({ id }) => !has(id)).map(({ id }) => id)).toEqual([]);
  const ofRuntime = CHECKS.filter(({ id, subject }) => subject === 'runtime' && !NO_DOCKER_TWIN.includes(id));
  expect(ofRuntime.filter(({ id }) => !has(id, 'docker') || !has(id, 'bubblewrap')).map(({ id }) => id)).toEqual([]);
  expect(TWINS.filter(({ check }) => !CHECKS.some(({ id }) => id === check))).toEqual([]);
});

const plainRuns = new Map();

/** Twins that prepare nothing share one run of their recipe. */
function hardened(twin) {
  if (twin.prepare) return runTwin(twin, 'hardened', BUSYBOX_IMAGE);
  if (!plainRuns.has(twin.runtime)) plainRuns.set(twin.runtime, runTwin(twin, 'hardened', BUSYBOX_IMAGE, { only: [] }));
  return plainRuns.get(twin.runtime);
}

describe.each(TWINS.map((twin) => [twin.check, twin.runtime, twin.change, twin] as const))(
  '%s on %s: %s',
  (id, _, __, twin) => {
    test('passes when hardened and fails when weakened, and no loss of evidence makes a pass', async () => {
      const packets = deadEndCount();
      const [strong, weak] = [await hardened(twin), await runTwin(twin, 'weakened', BUSYBOX_IMAGE)];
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
      const some = (result) => fc.subarray(leavesOf(result.observation), { minLength: 1 });
      for (const result of [kept, broken]) {
        const neverPasses = (paths) => rejudged(result, remove(result.observation, paths)) !== 'pass';
        fc.assert(fc.property(some(result), neverPasses), { seed: 1, numRuns: 50 });
      }
      // The judge itself, with no guard in front, and with evidence missing in the way that a run would record it.
      const unguarded = (paths) => {
        let verdict = 'inconclusive';
        try {
          verdict = check.judge(erase(broken.observation, paths), contract).verdict;
        } catch {}
        expect(verdict, paths.join(' ')).not.toBe('pass');
      };
      for (const path of leavesOf(broken.observation)) unguarded([path]);
      fc.assert(fc.property(some(broken), unguarded), { seed: 1, numRuns: 100 });
    });
  },
);
