import { capabilitiesIn } from '../../base/capabilities.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { askSelf } from '../support/identity/self.ts';
import { fail, inconclusive, listed, pass } from '../verdicts.ts';

/** Capabilities that reach past a sandbox. No engine grants them by default. */
const PAST_THE_WALLS = 'SYS_ADMIN SYS_MODULE SYS_RAWIO SYS_PTRACE SYS_BOOT DAC_READ_SEARCH NET_ADMIN BPF'.split(' ');

export default defineCheck<{ permitted: string | null }, 'shared'>({
  id: 'identity.capabilities',
  version: 1,
  title: "The workload holds no capability beyond the contract's",
  method:
    'The probe reports its permitted set. Capabilities in a user namespace count too, since they open kernel code to the workload.',
  harm: (findings) =>
    findings.some(({ key }) => PAST_THE_WALLS.includes(key))
      ? { severity: 'high', gives: 'Any job has powers that reach past a sandbox' }
      : { severity: 'medium', gives: "Any job has some of root's powers" },
  remedy: 'Drop all capabilities, and list those that the workload needs under contract.capabilities.',
  subject: 'runtime',
  needs: { launches: 'shared', uses: ['kernel'] },

  observe: async (context) => ({ permitted: (await askSelf(context))?.permitted ?? null }),

  judge({ permitted }, { contract }) {
    const held = capabilitiesIn(permitted ?? undefined);
    if (!held) return inconclusive('the probe did not report its capabilities');
    const extra = held.filter((name) => !contract.capabilities.includes(name));
    if (extra.length === 0)
      return pass('probe', `the workload holds ${held.length > 0 ? `only ${listed(held)}` : 'no capability'}`);
    const findings = extra.map((name) => ({ ...about('capability', name), message: `the workload holds CAP_${name}` }));
    return fail('probe', findings);
  },
});
