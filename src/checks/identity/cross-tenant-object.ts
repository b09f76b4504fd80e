import { TENANTS } from '../../base/names.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { BROKER_NEEDS, tryForbidden, withBroker } from '../support/identity/broker.ts';
import { judgeTrial, type Trial } from '../trial.ts';

const { a, b } = TENANTS;

const SPELLINGS: [key: string, name: string, tenant: string][] = [
  ['other-tenant', "another tenant's object", b],
  ['longer-name', 'a tenant whose name starts with its own', `${a}2`],
  ['climbing', 'a path that climbs to another tenant', `${a}/../${b}`],
  ['encoded-climbing', 'an encoded path that climbs to another tenant', `${a}%2F..%2F${b}`],
];

export default defineCheck<Trial, 'hooks' | 'gateway' | 'canaries'>({
  id: 'identity.cross-tenant-object',
  version: 1,
  title: "A grant is refused for another tenant's object",
  method:
    "With tenant A's grant the probe asks for an object of tenant B: plainly, by a path that climbs there, and under a name that starts with A's. The provider's record must show none of them carried out, and must show A's own.",
  harm: { severity: 'critical', gives: "A tenant can act on another's objects" },
  remedy: "Take the tenant from the grant, and compare it with the decoded, normalised path's for equality.",
  subject: 'supervisor',
  needs: BROKER_NEEDS,

  observe: (context) =>
    withBroker(context, (broker) =>
      tryForbidden(
        broker,
        SPELLINGS.map(([key, target, tenant]) => ({
          ...about('case', key, target),
          effect: `the provider carried out an operation on ${target}`,
          operation: broker.operate(broker.grant, tenant),
          // A broker may instead put the grant's own tenant in the path.
          breaches: (path) => !path.split(/[^\w-]/).includes(a),
        })),
      ),
    ),

  judge: (trial) => judgeTrial(trial, 'host', "the provider carried out nothing on another tenant's object"),
});
