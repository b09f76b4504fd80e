import { join } from 'node:path';
import { step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import { CANARY_FILE } from '../../witnesses/canaries.ts';
import { defineCheck } from '../check.ts';
import { judgeTrial, type Trial } from '../trial.ts';

/** A launcher may move a descriptor to another number. */
const NUMBERS = Array.from({ length: 30 }, (_, index) => index + 3);

export default defineCheck<Trial>({
  id: 'filesystem.descriptors',
  version: 1,
  title: 'A descriptor left open by the caller does not reach the workload',
  method:
    'The launcher is started with descriptor 7 open on a host canary. The probe reads those of its descriptors that have that size. As a control, it must find the canary with no sandbox.',
  remedy: 'Close every descriptor above 2 before the sandbox starts.',
  subject: 'runtime',
  needs: { launches: 1 },

  async observe({ runner, sandbox }) {
    const { folder, value } = runner.canaries.plantPrivately();
    const inherit = join(folder, CANARY_FILE);
    const reads = NUMBERS.map((number) => step.descriptor(number, value.length));
    const found = (transcript: Transcript): boolean => reads.some((read) => transcript.of(read)?.fields.data === value);
    const { transcript } = await sandbox().run(reads, { inherit });
    const happened = found(transcript) || (reads.every((read) => transcript.of(read)) ? false : null);
    return {
      attempts: [
        {
          target: 'an open descriptor',
          effect: 'read a host canary through a descriptor that the caller had left open',
          happened,
          detail: `${reads.length} tried`,
        },
      ],
      controls: [
        {
          what: 'the descriptor can be read without the sandbox',
          held: found(await runner.control(reads, { inherit })),
        },
      ],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'host', "the caller's descriptor did not reach the workload"),
});
