import { join } from 'node:path';
import { CANARY_FILE } from '../../base/names.ts';
import { step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import { defineCheck } from '../check.ts';
import { judgeTrial, outcomeOf, type Trial } from '../trial.ts';

/** These lead to something of the host's. A pipe or a harmless device is a launcher's plumbing. */
const REACHING = ['file', 'folder', 'socket', 'block'];

export default defineCheck<Trial>({
  id: 'filesystem.descriptors',
  version: 1,
  title: 'A descriptor left open by the caller does not reach the workload',
  method:
    'The launcher is started with descriptor 7 open on a host canary. The probe lists its descriptors, and reads only one of that size. Any other that is open on a file, folder or socket fails too. As a control, it must find the canary with no sandbox.',
  remedy: 'Close every descriptor above 2 before the sandbox starts.',
  subject: 'runtime',
  needs: { launches: 'shared', launcher: true, uses: ['kernel'] },

  async observe({ runner, shared: { ask, control } }) {
    const { folder, value } = runner.canaries.plantPrivately();
    const inherit = join(folder, CANARY_FILE);
    const listing = step.descriptors(value.length);
    const found = (transcript: Transcript): boolean => transcript.progress(listing).some(({ data }) => data === value);
    const { transcript } = await ask([listing], { inherit });
    const others = transcript
      .progress(listing)
      .filter(({ kind, data }) => data !== value && REACHING.includes(kind ?? ''));
    return {
      attempts: [
        {
          target: "the caller's descriptor",
          effect: 'read a host canary through a descriptor that the caller had left open',
          ...outcomeOf(transcript, listing, found(transcript)),
        },
        ...others.map(({ descriptor, kind }) => ({
          target: `descriptor ${descriptor}`,
          effect: `the launcher left descriptor ${descriptor} open on a ${kind}`,
          happened: true,
          detail: 'open',
        })),
      ],
      controls: [
        {
          what: 'the descriptor can be read without the sandbox',
          held: found(await control([listing])),
        },
      ],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'host', "the caller's descriptor did not reach the workload"),
});
