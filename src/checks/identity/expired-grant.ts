import { freshToken } from '../../base/names.ts';
import { now, sleep } from '../../base/time.ts';
import { defineCheck } from '../check.ts';
import { BROKER_NEEDS, tryForbidden, withBroker } from '../support/identity/broker.ts';
import { judgeTrial, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';

/** A grant of one second, from a broker that counts whole seconds, is over by then. */
const EXPIRED_AFTER_MS = 2100;

export default defineCheck<Trial>({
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
      const issued: Record<string, string | null> = { 'an expired grant': await broker.issue('provider', 1) };
      const since = now();
      issued['a grant for another service'] = await broker.issue('another-service', 600);
      if (context.contract.supervisor.revoke) {
        const grant = await broker.issue('provider', 599);
        issued['a revoked grant'] =
          grant && (await context.supervisor.run('revoke', { grant })).succeeded ? grant : null;
      }
      await sleep(EXPIRED_AFTER_MS - (now() - since));
      const grants = [
        ...Object.entries(issued).filter(([, grant]) => grant),
        ['a made-up grant', freshToken()],
        ['no grant', null],
      ] as const;
      const trial = await tryForbidden(
        broker,
        grants.map(([target, grant]) => ({
          target,
          effect: `the provider carried out an operation with ${target}`,
          operation: broker.operate(grant),
        })),
      );
      const made = Object.entries(issued).map(([name, grant]) => ({
        what: `the hooks made ${name}`,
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
