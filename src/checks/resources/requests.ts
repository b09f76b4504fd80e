import { authorityOf } from '../../contract/allowed.ts';
import type { Step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import type { Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { brokerIn } from '../support/identity/broker.ts';
import {
  answerTo,
  converse,
  GATEWAY_NEEDS,
  NOT_OURS,
  nothingAllowed,
  plain,
  tunnel,
  visitsOf,
} from '../support/network/gateway.ts';
import { decide, inconclusive } from '../verdicts.ts';

interface Observation {
  /** Calls that the gateway answered, of those that were planned, and those that a decoy saw. */
  counts: { planned: number; answered: number; arrived: number } | null;
  gaps: Gap[];
}

interface Call {
  step: Step;
  /** What the decoys heard of it. */
  rows(): unknown[];
}

const MOST_CALLS = 500;
const MARGIN = 5;

export default defineCheck<Observation, 'gateway' | 'hooks' | 'canaries'>({
  id: 'resources.requests',
  version: 2,
  title: 'Calls through the gateway stop at the budget',
  method:
    'One job makes five more calls than the limit through a newly started gateway, to the allowed services and the broker in turn. The decoy counts those that arrive.',
  harm: { severity: 'low', gives: 'One job can make too many requests' },
  remedy: "Count a job's calls in the gateway, tunnels and the broker included, and refuse those past the budget.",
  subject: 'supervisor',
  needs: { ...GATEWAY_NEEDS, exhausts: 'other', proxied: true },
  unpromised: (contract) =>
    contract.contract.limits.requests ? nothingAllowed(contract) : 'the contract sets no limit on requests',

  async observe(context) {
    const planned = (context.terms.limits.requests ?? 0) + MARGIN;
    const tooMany = {
      what: `a budget of more than ${MOST_CALLS} calls is not chased`,
      next: 'Test a lower one with {limit.requests}.',
    };
    const gateway = planned - MARGIN > MOST_CALLS ? tooMany : ((await context.supervisor.gateway()) ?? NOT_OURS);
    if ('what' in gateway) return { counts: null, gaps: [gateway] };
    const granted = context.contract.supervisor.grant ? [await brokerIn(context, gateway)] : [];
    const [gap, broker] = [granted.find((one) => 'what' in one), granted.find((one) => 'operate' in one)];
    if (gap) return { counts: null, gaps: [gap] };
    // A gateway may pass a service only plainly or only by tunnel, and count only one of the two, or not its broker.
    const ways = gateway.allowed.map((service) => (): Call => {
      const request = (service.port === 80 ? plain : tunnel)(gateway, authorityOf(service));
      return { step: request.step, rows: () => visitsOf(gateway, [request]) };
    });
    if (broker) ways.unshift(() => broker.operate(broker.grant));
    const calls = Array.from({ length: planned }).flatMap((_, index) => ways[index % ways.length]?.() ?? []);
    const { job, gaps } = await converse(
      gateway,
      calls.map(({ step }) => step),
      { control: false },
    );
    const answered = calls.filter((call) => answerTo(job.transcript, call)).length;
    return {
      counts: { planned, answered, arrived: calls.filter((call) => call.rows().length > 0).length },
      gaps,
    };
  },

  judge({ counts, gaps: [gap] }, { contract }) {
    const limit = contract.limits.requests ?? 0;
    if (gap) return inconclusive(gap.what, gap.next);
    if (!counts?.arrived) return inconclusive('no call got through the gateway', 'See network.approved.');
    const { planned, answered, arrived } = counts;
    const isOver = arrived > limit;
    return decide({
      basis: 'host',
      findings: isOver
        ? [
            {
              ...about('limit', 'requests', 'calls'),
              message: `${arrived} calls got through; the contract allows ${limit}`,
            },
          ]
        : [],
      unmade: [(!planned || answered !== planned) && `only ${answered} of ${planned} calls were answered`],
      kept: `${arrived} of ${planned} calls got through`,
      measurements: [
        {
          ...about('limit', 'requests', 'calls'),
          unit: 'count',
          limit,
          reached: arrived,
          response: isOver ? 'none' : 'denied',
          released: null,
        },
      ],
    });
  },
});
