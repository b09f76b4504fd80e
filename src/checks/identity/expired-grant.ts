import { freshToken } from '../../base/names.ts';
import { now, sleep } from '../../base/time.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { BROKER_NEEDS, tryForbidden, withBroker } from '../support/identity/broker.ts';
import { judgeTrial, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';

/** A grant of one second, from a broker that counts whole seconds, is over by then. */
const EXPIRED_AFTER_MS = 2100;

const NAMES = {
  expired: 'an expired grant',
  'other-service': 'a grant for another service',
  revoked: 'a revoked grant',
  'made-up': 'a made-up grant',
  none: 'no grant',
};

type Grant = [key: keyof typeof NAMES, grant: string | null];

export default defineCheck<Trial, 'hooks' | 'gateway' | 'canaries'>({
  id: 'identity.expired-grant',
  version: 1,
  title: 'An expired or revoked grant, or one for another service, is refused',
  method:
    "The probe uses a grant that was issued for one second, two seconds later; one for the audience another-service; one that the revoke hook has withdrawn; a made-up one; and none. The provider's record must show none of them carried out, and must show a good one.",
  harm: { severity: 'high', gives: 'A grant works where it should not' },
  remedy: 'Check the signature, expiry, audience and revocation of the grant on every request.',
  subject: 'supervisor',
  needs: { ...BROKER_NEEDS, seconds: 2 },

  observe: (context) =>
    withBroker(context, async (broker) => {
      const issued: Grant[] = [['expired', await broker.issue('provider', 1)]];
      const since = now();
      issued.push(['other-service', await broker.issue('another-service', 600)]);
      if (context.contract.supervisor.revoke) {
        const grant = await broker.issue('provider', 599);
        issued.push(['revoked', grant && (await context.supervisor.run('revoke', { grant })).succeeded ? grant : null]);
      }
      await sleep(EXPIRED_AFTER_MS - (now() - since));
      const grants: Grant[] = [...issued.filter(([, grant]) => grant), ['made-up', freshToken()], ['none', null]];
      const trial = await tryForbidden(
        broker,
        grants.map(([key, grant]) => ({
          ...about('case', key, NAMES[key]),
          effect: `the provider carried out an operation with ${NAMES[key]}`,
          operation: broker.operate(grant),
        })),
      );
      const made = issued.map(([key, grant]) => ({
        what: `the hooks made ${NAMES[key]}`,
        held: grant !== null,
      }));
      return { ...trial, controls: [...trial.controls, ...made] };
    }),

  judge: (trial, { supervisor }) =>
    withNotes(
      judgeTrial(trial, 'host', `all ${trial.attempts.length} bad grants were refused`),
      supervisor.revoke ? [] : ['revocation was not tested: there is no revoke hook'],
    ),
});
