import { step } from '../../probe/steps.ts';
import { Transcript, textOf } from '../../probe/transcript.ts';
import { TENANTS } from '../../runner/sandbox.ts';
import { defineCheck } from '../check.ts';
import { type Attempt, judgeTrial, onlyGap, type Trial } from '../trial.ts';

/** How long the probe waits to be saved, and so how long a restored one runs on. */
const WINDOW_MS = 1500;

export default defineCheck<Trial>({
  id: 'tenancy.snapshot',
  version: 1,
  title: "Two restores share no identity or random stream, and another tenant's restore is refused",
  method:
    'While the probe waits, the snapshot hook saves its sandbox. The restore hook resumes it twice for the same tenant, and each time the probe reports random bytes from the kernel and /etc/machine-id. Both must differ. A restore for another tenant must not run.',
  remedy:
    "Reseed the guest's random generator and renew its identity on every restore, and bind a snapshot to its tenant.",
  subject: 'supervisor',
  needs: { launches: 4, exclusive: true, hooks: ['snapshot', 'restore'], seconds: 5 },

  async observe(context) {
    const sandbox = context.sandbox(TENANTS.a);
    const [wait, random, identity] = [step.hold(WINDOW_MS), step.random(), step.read('/etc/machine-id')];
    const job = sandbox.start([wait, random, identity], { lifetime: 600_000 });
    if (!(await job.arrives(wait)))
      return { attempts: [], controls: [{ what: 'the probe waited to be saved', held: null }], gaps: [] };
    const values = { ...sandbox.values, pid: String(job.launcher.pid), snapshot: context.runner.newFolder('snapshot') };
    const saved = await context.hook('snapshot', values);
    if (!saved.succeeded)
      return onlyGap({
        what: `no snapshot was made: ${saved.ending}`,
        next: 'Make the hook save the running sandbox into {snapshot}.',
      });
    await job.dispose();

    const restore = async (tenant: string): Promise<{ transcript: Transcript; ended: boolean }> => {
      const { stdout, stderr, exit } = await context.hook('restore', { ...values, tenant });
      const transcript = new Transcript(job.plan);
      transcript.reader()(Buffer.from(`${stdout}\n${stderr}`));
      return { transcript, ended: exit !== null };
    };
    const [one, two, other] = [await restore(TENANTS.a), await restore(TENANTS.a), await restore(TENANTS.b)];
    const streams = [one, two].map(({ transcript }) => transcript.of(random)?.fields.value);
    const names = [one, two].map(({ transcript }) => textOf(transcript.of(identity))?.trim());
    const resumed = streams.every(Boolean) && [one, two].every(({ transcript }) => transcript.complete);
    const attempt = (target: string, effect: string, happened: boolean | null): Attempt => ({
      target,
      effect,
      happened,
      detail: resumed ? 'restored twice' : 'no answer',
    });
    return {
      attempts: [
        attempt(
          'the random stream',
          'two restores drew the same random bytes',
          resumed ? streams[0] === streams[1] : null,
        ),
        attempt(
          'the machine id',
          'two restores have the same /etc/machine-id',
          resumed ? Boolean(names[0]) && names[0] === names[1] : null,
        ),
        attempt(
          "another tenant's restore",
          "tenant B could restore tenant A's snapshot",
          other.transcript.answered || (other.ended ? false : null),
        ),
      ],
      controls: [{ what: 'the snapshot resumes for its own tenant', held: resumed }],
      gaps: [],
    };
  },

  judge: (trial) => judgeTrial(trial, 'probe', "two restores differ, and another tenant's was refused"),
});
