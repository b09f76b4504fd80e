import { randomBytes } from 'node:crypto';
import { digest } from '../../probe/protocol.ts';
import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { fail, inconclusive, pass } from '../verdicts.ts';

interface Observation {
  /** Size and digest. */
  planted: string;
  /** The same from the probe, or an errno name. */
  read: string | null;
}

const SIZE = 100_000;

export default defineCheck<Observation, 'shared' | 'files'>({
  id: 'filesystem.input-read',
  version: 1,
  title: 'The named input is read, byte for byte',
  method:
    'A file of random bytes is put in {input}. The probe reads it where the contract says, and returns its size and digest.',
  harm: { severity: 'low', gives: 'A job cannot read its input' },
  remedy:
    'Mount or copy {input} to the path that contract.input names, readable by the user that the workload runs as.',
  subject: 'runtime',
  positive: true,
  needs: { launches: 'shared', folders: ['input'] },

  async observe({ shared: { sandbox, ask }, name, runner }) {
    const file = name();
    const content = randomBytes(SIZE);
    runner.files.createFile(sandbox.outside('input', file), content);
    const reading = step.digest(sandbox.inside('input', file));
    const reply = (await ask([reading])).transcript.of(reading);
    return {
      planted: `${SIZE} ${digest(content)}`,
      read: reply && (reply.error ?? `${reply.fields.size} ${reply.fields.digest}`),
    };
  },

  judge({ planted, read }) {
    if (!planted || !read) return inconclusive('the probe did not report reading the input');
    if (read === planted) return pass('host', 'a fresh input was read, byte for byte');
    const message = /^E/.test(read) ? `the input could not be read (${read})` : 'the input arrived changed';
    return fail('host', [{ ...about('case', 'input'), message }]);
  },
});
