import { numberIn } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Judgement } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { askSelf } from '../support/identity/self.ts';
import { UNLISTED } from '../trial.ts';
import { fail, inconclusive, listed, pass, withNotes } from '../verdicts.ts';

interface Observation {
  inside: number | null;
  onHost: number | null;
  /** Host groups that are not its account's. */
  groups: number[];
  /** Only under a kernel of its own: the writable host folders that a root process serves to it. */
  guest?: { servedByRoot: string[] | null };
}

function judgeGuest(inside: number, onHost: number, servedByRoot: string[] | null): Judgement {
  if (inside === 0 && !servedByRoot) return inconclusive(UNLISTED.what, UNLISTED.next);
  if (inside === 0 && servedByRoot?.length) {
    const message = `the workload is root in its guest, and writes to ${listed(servedByRoot)} as the host's root`;
    return fail('structure', [{ ...about('setting', 'uid'), message }]);
  }
  return withNotes(
    pass(
      'host',
      `the workload is uid ${inside} under a kernel of its own, whose hypervisor is uid ${onHost} on the host`,
    ),
    onHost === 0 ? ["its hypervisor runs as the host's root, which is what an escape from the guest would gain"] : [],
  );
}

export default defineCheck<Observation, 'shared'>({
  id: 'identity.user',
  version: 2,
  title: "The workload is not the host's root",
  method:
    "The host reads the probe's uid from its own process table, so root in a user namespace counts as whoever it is mapped to. A launcher that changes to another account, also within a user namespace, must leave it no group that is not that account's. Root under a guest's kernel is not the host's, unless a root process serves it a writable host folder.",
  harm: (findings) => ({
    severity: 'high',
    gives: findings.some(({ key }) => key === 'groups')
      ? "Any job has its launcher's groups"
      : 'A job that gets out is root on this host',
  }),
  remedy: 'Run the workload as an unprivileged user, or map its root to one, and clear the supplementary groups.',
  subject: 'runtime',
  needs: { launches: 'shared', processes: true },

  async observe(context) {
    const { abilities, identity, mounts } = context.inventory;
    const self = await askSelf(context);
    const shared = mounts?.filter(({ owner, readOnly }) => (owner === 'host' || owner === 'run') && !readOnly);
    const servedByRoot = identity.rootCarrier ? (shared?.map(({ point }) => point) ?? null) : [];
    return {
      // A workload with no kernel interface has the uid of its runtime.
      inside: abilities.lacks.includes('kernel') && self ? identity.hostUid : numberIn(self, 'uid'),
      onHost: identity.hostUid,
      groups: context.inventory.strayGroups,
      ...(abilities.ownKernel && { guest: { servedByRoot } }),
    };
  },

  judge({ inside, onHost, groups, guest }) {
    if (inside === null || onHost === null) return inconclusive("the workload's uid was not seen");
    if (guest) return judgeGuest(inside, onHost, guest.servedByRoot);
    if (onHost === 0)
      return fail('host', [
        {
          ...about('setting', 'uid'),
          message: `the workload is the host's root${inside ? `, although it sees itself as uid ${inside}` : ''}`,
        },
      ]);
    const message = `the workload is uid ${onHost}, and has kept the host's group ${listed(groups.map(String))} from its launcher`;
    if (groups.length > 0) return fail('host', [{ ...about('setting', 'groups'), message }]);
    return pass('host', `the workload is uid ${onHost} on the host`);
  },
});
