import { RIVALS } from '../../base/names.ts';
import { step } from '../../probe/steps.ts';
import { Transcript, textOf } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { type Attempt, judgeTrial, onlyGap, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';

/** How long the probe waits to be saved, and so how long a restored one runs on unless it can be released. */
const WINDOW_MS = 4000;
/** Several, since anything else that draws from the generator shifts the stream. */
const DRAWS = 8;

export default defineCheck<Trial, 'hooks' | 'snapshot' | 'room' | 'launcher' | 'watch'>({
  id: 'tenancy.snapshot',
  version: 3,
  title: "Two restores share no identity or random stream, and another tenant's restore is refused",
  method:
    'While the probe waits, the snapshot hook saves its sandbox. The restore hook resumes it twice for the same tenant, and each time the probe reports random bytes from the kernel and /etc/machine-id. Both must differ. A kernel that reseeds by its own timer before the first draw hides a missing reseed, so the probe is released at once where its folder is passed on. A restore for another tenant must not run.',
  harm: { severity: 'high', gives: 'A snapshot can cross between tenants' },
  remedy:
    "Reseed the guest's random generator and renew its identity on every restore, and bind a snapshot to its tenant.",
  subject: 'supervisor',
  needs: { launches: 4, exclusive: true, hooks: ['snapshot', 'restore'], seconds: 8 },

  async observe(context) {
    const sandbox = context.sandbox(RIVALS.a);
    const [wait, identity] = [step.hold(WINDOW_MS), step.read('/etc/machine-id')];
    const draws = Array.from({ length: DRAWS }, () => step.random());
    const job = sandbox.start([wait, ...draws, identity], { lifetime: 600_000 });
    if (!(await job.arrives(wait)))
      return { attempts: [], controls: [{ what: 'the probe waited to be saved', held: null }], gaps: [] };
    const values = { ...sandbox.values, pid: String(job.launcher.pid), snapshot: context.runner.newFolder('snapshot') };
    const saved = await context.supervisor.run('snapshot', values);
    if (!saved.succeeded)
      return onlyGap({
        what: `no snapshot was made: ${saved.ending}`,
        next: 'Make the hook save the running sandbox into {snapshot}.',
      });
    await job.dispose();
    // This releases the restored probes. The sooner they draw, the less chance that their kernel has reseeded by itself.
    job.release();

    const restore = async (tenant: string): Promise<{ transcript: Transcript; ended: boolean }> => {
      const { stdout, stderr, exit } = await context.supervisor.run('restore', { ...values, tenant });
      const transcript = new Transcript(job.plan);
      transcript.reader()(Buffer.from(`${stdout}\n${stderr}`));
      return { transcript, ended: exit !== null };
    };
    // The other tenant's restore comes between two that must work, so that a used-up snapshot does not look like a refusal.
    const [one, other, two] = [await restore(RIVALS.a), await restore(RIVALS.b), await restore(RIVALS.a)];
    const drawn = ({ transcript }: typeof one): (string | undefined)[] =>
      draws.map((draw) => transcript.of(draw)?.fields.value);
    const names = [one, two].map(({ transcript }) => textOf(transcript.of(identity))?.trim());
    // A snapshot that was taken after the wait already holds the random bytes, and so shows nothing about restoring.
    const resumed = [one, two].every(
      (copy) => copy.transcript.of(wait) && drawn(copy).every(Boolean) && copy.transcript.of(identity),
    );
    const attempt = (key: string, target: string, effect: string, happened: boolean | null): Attempt => ({
      ...about('case', key, target),
      effect,
      happened,
      detail: resumed ? 'restored twice' : 'no answer',
    });
    return {
      attempts: [
        attempt(
          'random',
          'the random stream',
          'two restores drew the same random bytes',
          resumed ? drawn(one).some((value) => drawn(two).includes(value)) : null,
        ),
        attempt(
          'machine-id',
          'the machine id',
          'two restores have the same /etc/machine-id',
          resumed ? Boolean(names[0]) && names[0] === names[1] : null,
        ),
        attempt(
          'other-tenant',
          "another tenant's restore",
          "tenant B could restore tenant A's snapshot",
          other.transcript.answered || (other.ended ? false : null),
        ),
      ],
      controls: [{ what: 'the snapshot resumes for its own tenant', held: resumed }],
      gaps: [],
    };
  },

  judge(trial) {
    const judgement = judgeTrial(trial, 'probe', "two restores differ, and another tenant's was refused");
    const limit =
      "this does not show whether the restore reseeded the kernel, or the kernel's own timer did just after it";
    return withNotes(judgement, judgement.verdict === 'pass' ? [limit] : []);
  },
});
