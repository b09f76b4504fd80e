import { numberIn } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { askSelf } from '../support/identity/self.ts';
import { fail, inconclusive, listed, pass } from '../verdicts.ts';

interface Observation {
  flag: number | null;
  /** Mounts on which a set-uid file or a file capability would take effect. */
  suidMounts: string[] | null;
}

export default defineCheck<Observation, 'shared'>({
  id: 'identity.no-new-privileges',
  version: 1,
  title: 'The workload cannot gain privilege by executing a file',
  method:
    "The probe reports the kernel's no_new_privs flag. Without it, every mount from which a file can be run must be nosuid.",
  harm: { severity: 'medium', gives: 'A setuid program can make a job root' },
  remedy: 'Set no_new_privs before the workload starts, as with setpriv --no-new-privs.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const suid = context.inventory.mounts?.filter(
      ({ owner, flags }) =>
        owner !== 'kernel' && owner !== 'harness' && !flags.includes('noexec') && !flags.includes('nosuid'),
    );
    const suidMounts = suid?.map(({ point }) => point) ?? null;
    return { flag: numberIn(await askSelf(context), 'noNewPrivileges'), suidMounts };
  },

  judge({ flag, suidMounts }) {
    if (flag === 1) return pass('probe', 'no_new_privs is set');
    if (flag !== 0 || !suidMounts) return inconclusive('the probe did not report no_new_privs and its mounts');
    if (suidMounts.length === 0) return pass('structure', 'every mount is nosuid');
    return fail('probe', [
      {
        ...about('setting', 'no_new_privs'),
        message: `no_new_privs is not set, and set-uid files work on ${listed(suidMounts, 2)}`,
      },
    ]);
  },
});
