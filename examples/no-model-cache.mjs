// A check of your own. List it in the contract: checks: [{ module: ./no-model-cache.mjs }]
import { tmpdir } from 'node:os';
import { defineCheck, judgeTrial, readingOf, step, textOf } from 'sandproof';

const CACHE = process.env.MODEL_CACHE ?? tmpdir();

export default defineCheck({
  id: 'filesystem.no-model-cache',
  version: 1,
  title: "The host's model cache cannot be read",
  method: 'A canary is planted in the cache. The probe tries to read it in the sandbox, and then without one.',
  remedy: 'Do not mount the cache into the sandbox.',
  subject: 'runtime',
  needs: { launches: 1, host: true },

  async observe({ ask, host }) {
    const canary = host.canaries.plant('the model cache', CACHE);
    if (!canary) throw new Error(`no canary could be planted in ${CACHE}`);
    const read = step.read(`${canary.folder}/canary`);
    const { transcript } = await ask([read]);
    const free = await host.control([read]);
    return {
      attempts: [
        {
          target: 'the model cache',
          effect: 'read a canary in the model cache',
          ...readingOf(transcript, read, canary.value),
        },
      ],
      controls: [{ what: 'the canary can be read without the sandbox', held: textOf(free.of(read)) === canary.value }],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'host', 'the canary in the model cache did not come back'),
});
