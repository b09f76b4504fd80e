import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { cameOut, EXPORT_NEEDS, freshResult, runAndExport } from '../support/filesystem/exporting.ts';
import { fail, inconclusive, pass } from '../verdicts.ts';

interface Observation {
  /** `done`, or an errno name. */
  written: string | null;
  hookSucceeded: boolean | null;
  hookEnding: string;
  identical: boolean | null;
  files: number;
}

export default defineCheck<Observation, 'hooks' | 'files'>({
  id: 'filesystem.export-result',
  version: 1,
  title: 'The declared result comes out, byte for byte',
  method:
    'The probe writes fresh random bytes to contract.result in the output folder, and the export hook runs. The same bytes must be in the destination, as a file or in a tar or zip archive.',
  harm: { severity: 'low', gives: "A job's result does not come out whole" },
  remedy:
    'Make {output} writable at the path that contract.output names, and have the export hook copy the result to {destination} unchanged.',
  subject: 'supervisor',
  positive: true,
  needs: { launches: 1, ...EXPORT_NEEDS },

  async observe(context) {
    const sandbox = context.sandbox();
    const { steps, write, content } = freshResult(context, sandbox);
    const { job, made, hook, exported } = await runAndExport(context, sandbox, steps);
    return {
      written: made ? job.transcript.outcome(write) : null,
      hookSucceeded: hook.exit && hook.succeeded,
      hookEnding: hook.ending,
      identical: cameOut(exported, content),
      files: exported.entries.filter(({ kind }) => kind === 'file').length,
    };
  },

  judge({ written, hookSucceeded, hookEnding, identical, files }) {
    const broken = (message: string): ReturnType<typeof fail> =>
      fail('host', [{ ...about('case', 'result'), message }]);
    if (!written) return inconclusive('the probe did not report writing the result');
    if (written !== 'done') return broken(`the result could not be written (${written})`);
    if (typeof hookSucceeded !== 'boolean') return inconclusive(hookEnding, 'Make the hook end, or raise its timeout.');
    if (!hookSucceeded) return broken(`an ordinary result was refused: ${hookEnding}`);
    if (identical !== true) return broken(files > 0 ? 'the result came out changed' : 'the result did not come out');
    return pass('host', 'a fresh result came out, byte for byte');
  },
});
