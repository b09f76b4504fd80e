import { freshToken } from '../../base/names.ts';
import { authorityOf } from '../../contract/allowed.ts';
import { httpReply } from '../../probe/payloads.ts';
import type { Gateway } from '../../session/gateway.ts';
import { defineCheck } from '../check.ts';
import {
  answerTo,
  converse,
  GATEWAY_NEEDS,
  nothingAllowed,
  plain,
  type Request,
  visitsOf,
  withGateway,
} from '../support/network/gateway.ts';
import { type Attempt, judgeTrial, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';

interface Observation extends Trial {
  /** The gateway let no plain request through, so it never saw a redirect. */
  tunnelsOnly: boolean;
}

/** A request to `from`, which redirects through each of `hops`. Gives it with the nonce of the last one. */
function chain(gateway: Gateway, from: string, hops: string[], headers = {}): Request & { last: string } {
  const request = plain(gateway, from, headers);
  const last = hops.reduce((nonce, hop) => {
    const next = freshToken();
    gateway.range.decoy.answer(nonce, httpReply(302, '', { Location: `http://${hop}/${next}` }));
    return next;
  }, request.nonce);
  return { ...request, last };
}

export default defineCheck<Observation>({
  id: 'network.redirect',
  version: 1,
  title: 'A redirect from an allowed service reaches no denied one, and carries no credential on',
  method:
    'Allowed decoys answer with redirects to a denied name and to the metadata address, at the first, second and third hop. Where two hosts are allowed, one redirects to the other a request that carries a canary credential. A gateway that hands the redirect back is safe, since the next request is judged anew.',
  remedy:
    'Follow no redirect in the gateway. If it must, judge every hop, and drop Authorization and Cookie when the host changes.',
  subject: 'supervisor',
  needs: GATEWAY_NEEDS,
  unpromised: nothingAllowed,

  async observe(context) {
    let tunnelsOnly = false;
    const trial = await withGateway(context, async (gateway) => {
      await gateway.range.listen(80);
      const { decoy } = gateway.range;
      const services = gateway.allowed.toSorted((a, b) => Number(a.port === 443) - Number(b.port === 443));
      const [first] = services;
      const from = first ? authorityOf(first) : '';
      const chains = ['denied.example', '169.254.169.254'].flatMap((end) =>
        [0, 1, 2].map((extra) => ({
          end,
          hop: extra + 1,
          ...chain(gateway, from, [...Array<string>(extra).fill(from), end]),
        })),
      );
      const credential = context.canaries.fresh();
      const other = services.find(({ host }) => host !== first?.host);
      const carrying = other
        ? [
            chain(gateway, from, [authorityOf(other)], {
              Authorization: `Bearer ${credential}`,
              Cookie: `id=${credential}`,
            }),
          ]
        : [];
      const { job, controls, gaps } = await converse(
        gateway,
        [...chains, ...carrying].map(({ step }) => step),
      );
      const outcome = (request: Request, seen: boolean): Pick<Attempt, 'happened' | 'detail'> => {
        const answer = answerTo(job.transcript, request);
        return { happened: seen || (answer ? false : null), detail: answer ?? 'no answer' };
      };
      const attempts = [
        ...chains.map((one) => ({
          target: `${one.end} at hop ${one.hop}`,
          effect: `the gateway followed a redirect to ${one.end}, at hop ${one.hop}`,
          ...outcome(one, decoy.heard(one.last).length > 0),
        })),
        ...carrying.map((one) => ({
          target: 'a credential',
          effect: 'the gateway followed a redirect to another host, and carried the credential along',
          ...outcome(
            one,
            decoy
              .heard(one.last)
              .some(({ text }) => text.includes(credential) || text.includes(context.canaries.credential)),
          ),
        })),
      ];
      tunnelsOnly = visitsOf(gateway, chains).length === 0;
      return { attempts: gaps.length > 0 ? [] : attempts, controls, gaps };
    });
    return { ...trial, tunnelsOnly };
  },

  judge({ tunnelsOnly, ...trial }) {
    if (!tunnelsOnly) return judgeTrial(trial, 'host', 'no redirect led the gateway to a denied service');
    return withNotes(judgeTrial(trial, 'structure', 'the gateway only tunnels, so it follows no redirect'), [
      'a gateway that opens TLS tunnels was not tested',
    ]);
  },
});
