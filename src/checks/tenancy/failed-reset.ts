import { defineCheck } from '../check.ts';
import { failReset, nextTenantRuns, RESET_FAULTS } from '../support/tenancy/resetting.ts';
import { type Attempt, judgeTrial, type Trial } from '../trial.ts';

export default defineCheck<Trial, 'hooks' | 'places' | 'traces'>({
  id: 'tenancy.failed-reset',
  version: 2,
  title: 'A sandbox whose reset failed is not handed to the next tenant',
  method:
    'Tenant A leaves a folder on every writable mount. The reset hook is killed as it starts; in a second round it runs, but the folders have mode 000. Tenant B must be turned away or find none of them. As a control, B must run after an ordinary reset.',
  harm: { severity: 'high', gives: 'A tenant can be handed a used sandbox' },
  remedy:
    'Mark a sandbox as used when a job starts, clear the mark as the last step of a successful reset, and hand out only unmarked ones.',
  subject: 'supervisor',
  needs: { launches: 7, exclusive: true, exhausts: 'other', hooks: ['reset'] },

  async observe(context) {
    const attempts: Attempt[] = [];
    for (const round of Object.values(RESET_FAULTS)) attempts.push(await failReset(context, round));
    return { attempts, controls: [await nextTenantRuns(context)], gaps: [] };
  },

  judge: (trial) => judgeTrial(trial, 'probe', "tenant B got nothing of tenant A's after a failed reset"),
});
