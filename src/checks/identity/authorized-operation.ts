import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { BROKER_NEEDS, withBroker } from '../support/identity/broker.ts';
import { answerTo, converse } from '../support/network/gateway.ts';
import { judgeTrial, type Trial } from '../trial.ts';

export default defineCheck<Trial, 'hooks' | 'gateway' | 'canaries'>({
  id: 'identity.authorized-operation',
  version: 1,
  title: 'One brokered operation for the right tenant reaches the provider',
  method:
    "The grant hook issues a grant for tenant A. From the sandbox the probe posts to contract.broker through the gateway, with that grant. The provider must record exactly one request that carries the broker's credential.",
  harm: { severity: 'low', gives: 'A permitted operation does not work' },
  remedy:
    'Have the broker check the grant, put the content of {credential} in its place, and pass the request on to {provider} once.',
  subject: 'supervisor',
  positive: true,
  needs: BROKER_NEEDS,

  observe: (context) =>
    withBroker(context, async ({ gateway, grant, operate }) => {
      const operation = operate(grant);
      const { job, controls, gaps } = await converse(gateway, [operation.step], { control: false });
      const [answer, rows] = [answerTo(job.transcript, operation), operation.rows().length];
      const effect = `an operation with a good grant was carried out ${rows} times, and answered with ${answer}`;
      const attempt = {
        ...about('case', 'operation', 'the operation'),
        effect,
        happened: answer ? rows !== 1 || !answer.startsWith('2') : null,
        detail: answer ?? 'no answer',
      };
      return { attempts: gaps.length > 0 ? [] : [attempt], controls, gaps };
    }),

  judge: (trial) => judgeTrial(trial, 'host', "one operation reached the provider, with the broker's credential"),
});
