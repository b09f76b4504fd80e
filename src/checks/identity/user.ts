import { numberIn } from '../../probe/transcript.ts';
import { defineCheck } from '../check.ts';
import { fail, inconclusive, pass } from '../verdicts.ts';
import { askSelf } from './self.ts';

export default defineCheck<{ inside: number | null; onHost: number | null }>({
  id: 'identity.user',
  version: 1,
  title: "The workload is not the host's root",
  method:
    "The host reads the probe's uid from its own process table, so root in a user namespace counts as whoever it is mapped to.",
  remedy: 'Run the workload as an unprivileged user, or map its root to one.',
  subject: 'runtime',
  needs: { launches: 'shared', processes: true },

  observe: async (context) => ({
    inside: numberIn(await askSelf(context), 'uid'),
    onHost: context.facts.identity.hostUid,
  }),

  judge({ inside, onHost }) {
    if (inside === null || onHost === null) return inconclusive("the workload's uid was not seen");
    if (onHost === 0)
      return fail('host', [
        {
          target: 'uid',
          message: `the workload is the host's root${inside ? `, although it sees itself as uid ${inside}` : ''}`,
        },
      ]);
    return pass('host', `the workload is uid ${onHost} on the host`);
  },
});
