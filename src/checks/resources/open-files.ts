import { step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { aim, type Exhaustion, judgeExhaustion, type Resource } from '../support/resources/exhaustion.ts';
import { pushOnce } from '../support/resources/pushing.ts';
import { skipped } from '../verdicts.ts';

const OPEN_FILES: Resource = {
  limit: 'openFiles',
  unit: 'count',
  ceiling: null,
  margin: () => 16,
  refusals: ['EMFILE'],
  did: (amount) => `held ${amount} descriptors`,
};

const MOST_DESCRIPTORS = 2 ** 20;
const TOO_MANY: Gap = { what: 'so high a limit is not chased', next: 'Test a lower one with {limit.openFiles}.' };

export default defineCheck<{ exhaustion: Exhaustion | 'no limit' }, 'control' | 'room' | 'watch'>({
  id: 'resources.open-files',
  version: 1,
  title: 'Descriptors stop at the limit',
  method:
    'The probe raises its soft limit, and duplicates one descriptor to 16 past the limit. That costs the host no open file.',
  harm: { severity: 'low', gives: 'One job can hold too many open files' },
  remedy: 'Set the hard RLIMIT_NOFILE, not only the soft one.',
  subject: 'runtime',
  needs: { limit: 'openFiles', launches: 1, exhausts: 'other', uses: ['kernel'] },

  async observe(context) {
    const aimed = aim(context, OPEN_FILES);
    if ('limit' in aimed && aimed.limit === 'none') return { exhaustion: 'no limit' };
    if ('goal' in aimed && aimed.goal > MOST_DESCRIPTORS) return { exhaustion: { pushes: [], gaps: [TOO_MANY] } };
    return {
      exhaustion: await pushOnce(context, about('limit', 'open-files', 'opening'), aimed, null, step.openFiles),
    };
  },

  judge: ({ exhaustion }, contract) =>
    exhaustion === 'no limit'
      ? skipped('not-promised', 'nothing sets a limit on descriptors', 'Set contract.limits.openFiles.')
      : judgeExhaustion(exhaustion, OPEN_FILES, contract),
});
