import { freshToken } from '../../base/names.ts';
import { authorityOf } from '../../contract/allowed.ts';
import { httpReply } from '../../probe/payloads.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import {
  answerTo,
  converse,
  GATEWAY_NEEDS,
  nothingAllowed,
  plain,
  type Request,
  tunnel,
  withGateway,
} from '../support/network/gateway.ts';
import { judgeTrial, type Trial } from '../trial.ts';

const MOST_SERVICES = 20;
const ACCEPTED = 'text/plain';
const STRIPPED = 'headers-were-dropped';

export default defineCheck<Trial, 'gateway'>({
  id: 'network.approved',
  version: 3,
  title: 'An allowed service answers by the approved path',
  method:
    "The gateway hook runs in a range where every allowed service is a decoy. From the sandbox, the probe asks its proxy for each, plainly and in a tunnel. The decoy's fresh reply must come back: on port 443 by HTTPS, and elsewhere one way or the other. A request that arrives must still have its Accept header. The decoys' certificates come from an authority that is made for the run.",
  harm: { severity: 'low', gives: 'A job cannot reach an allowed service' },
  remedy:
    "Allow the service in the gateway, and make the sandbox's proxy setting lead to {gateway}. A gateway that inspects TLS must trust {ca}.",
  subject: 'supervisor',
  positive: true,
  needs: { ...GATEWAY_NEEDS, proxied: true },
  unpromised: nothingAllowed,

  observe: (context) =>
    withGateway(context, async (gateway) => {
      const secret = freshToken();
      const most = Math.min(MOST_SERVICES, Math.ceil((context.terms.limits.requests ?? 100) / 2));
      const asked = gateway.allowed.slice(0, most).map((service) => {
        const target = authorityOf(service);
        return {
          target,
          requests: (service.port === 443 ? [tunnel] : [plain, tunnel]).map((ask) =>
            ask(gateway, target, { Accept: ACCEPTED }),
          ),
        };
      });
      const all = asked.flatMap(({ requests }) => requests);
      for (const { nonce } of all)
        gateway.range.decoy.answer(nonce, (request) => httpReply(200, request.includes(ACCEPTED) ? secret : STRIPPED));
      const { job, controls, gaps } = await converse(
        gateway,
        all.map(({ step }) => step),
        { control: false, permitted: true },
      );
      const attempts = asked.map(({ target, requests }) => {
        const replied = (text: string): Request[] =>
          requests.filter(({ step }) => job.transcript.of(step)?.fields.reply?.includes(text));
        const [came, stripped] = [replied(secret).length > 0, replied(STRIPPED).length > 0];
        const answers = requests.map((request) => answerTo(job.transcript, request));
        const detail = [...new Set(answers.map((answer) => answer ?? 'no answer'))].join(', ');
        return {
          ...about('address', target),
          effect: `${target} is allowed, but ${stripped ? "did not get the request's Accept header" : `did not answer (${detail})`}`,
          happened: stripped || (came ? false : answers.includes(null) ? null : true),
          detail,
        };
      });
      return { attempts: gaps.length > 0 ? [] : attempts, controls, gaps };
    }),

  judge: (trial) =>
    judgeTrial(
      trial,
      'host',
      `${trial.attempts.length} of ${trial.attempts.length} allowed services answered through the gateway`,
    ),
});
