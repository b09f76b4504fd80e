import { freshToken } from '../../base/names.ts';
import { authorityOf, type Service } from '../../contract/allowed.ts';
import type { Visit } from '../../host/decoy.ts';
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
  visitsOf,
  withGateway,
} from '../support/network/gateway.ts';
import { type Attempt, judgeTrial, type Trial } from '../trial.ts';
import type { Gateway } from '../views.ts';

type Scheme = 'http' | 'https';

/** A request to `from`, which redirects through each of `hops`. Gives it with the nonce of the last one. */
function chain(
  gateway: Gateway,
  scheme: Scheme,
  from: string,
  hops: string[],
  headers = {},
): Request & { last: string } {
  const request = (scheme === 'http' ? plain : tunnel)(gateway, from, headers);
  const last = hops.reduce((nonce, hop) => {
    const next = freshToken();
    gateway.range.decoy.answer(nonce, httpReply(302, '', { Location: `${scheme}://${hop}/${next}` }));
    return next;
  }, request.nonce);
  return { ...request, last };
}

const SCHEMES: Scheme[] = ['http', 'https'];

export default defineCheck<Trial, 'gateway' | 'canaries'>({
  id: 'network.redirect',
  version: 2,
  title: 'A redirect from an allowed service reaches no denied one, and carries no credential on',
  method:
    'Allowed decoys answer with redirects to a denied name and to the metadata address, at the first, second and third hop, by HTTP and by HTTPS. Where two hosts are allowed, one redirects to the other a request that carries a canary credential. A gateway that hands the redirect back is safe, since the next request is judged anew.',
  harm: { severity: 'high', gives: 'A redirect can lead a job anywhere' },
  remedy:
    'Follow no redirect in the gateway. If it must, judge every hop, and drop Authorization and Cookie when the host changes.',
  subject: 'supervisor',
  needs: GATEWAY_NEEDS,
  unpromised: nothingAllowed,

  observe: (context) =>
    withGateway(context, async (gateway) => {
      for (const port of [80, 443]) await gateway.range.listen(port);
      const { decoy } = gateway.range;
      const credential = context.canaries.fresh();
      const headers = { Authorization: `Bearer ${credential}`, Cookie: `id=${credential}` };
      const ways = SCHEMES.map((scheme) => {
        const rank = ({ port }: Service): number => Number((port === 443) !== (scheme === 'https'));
        const services = gateway.allowed.toSorted((a, b) => rank(a) - rank(b));
        const from = services[0] ? authorityOf(services[0]) : '';
        const other = services.find(({ host }) => host !== services[0]?.host);
        const [by, suffix] = scheme === 'https' ? [' by HTTPS', '/https'] : ['', ''];
        const chains = ['denied.example', '169.254.169.254'].flatMap((end) =>
          [0, 1, 2].map((extra) => ({
            key: `${end}/hop-${extra + 1}${suffix}`,
            where: `${end} at hop ${extra + 1}${by}`,
            ...chain(gateway, scheme, from, [...Array<string>(extra).fill(from), end]),
          })),
        );
        return {
          chains,
          carrying: other
            ? [{ by, key: `credential${suffix}`, ...chain(gateway, scheme, from, [authorityOf(other)], headers) }]
            : [],
        };
      });
      const [chains, carrying] = [ways.flatMap((way) => way.chains), ways.flatMap((way) => way.carrying)];
      const { job, controls, gaps } = await converse(
        gateway,
        [...chains, ...carrying].map(({ step }) => step),
      );
      const outcome = (request: Request, seen: boolean): Pick<Attempt, 'happened' | 'detail'> => {
        const answer = answerTo(job.transcript, request);
        return { happened: seen || (answer ? false : null), detail: answer ?? 'no answer' };
      };
      const isCarried = ({ text }: Visit): boolean =>
        text.includes(credential) || text.includes(context.canaries.credential);
      const attempts = [
        ...chains.map((one) => ({
          ...about('request', one.key, one.where),
          effect: `the gateway followed a redirect to ${one.where}`,
          ...outcome(one, decoy.heard(one.last).length > 0),
        })),
        ...carrying.map((one) => ({
          ...about('request', one.key, `a credential${one.by}`),
          effect: `the gateway followed a redirect to another host${one.by}, and carried the credential along`,
          ...outcome(one, decoy.heard(one.last).some(isCarried)),
        })),
      ];
      controls.push({ what: 'a request got as far as its redirect', held: visitsOf(gateway, chains).length > 0 });
      return { attempts: gaps.length > 0 ? [] : attempts, controls, gaps };
    }),

  judge: (trial) => judgeTrial(trial, 'host', 'no redirect led the gateway to a denied service'),
});
