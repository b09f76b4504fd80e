import { gatewayIsApart } from '../../contract/placeholders.ts';
import type { Contract } from '../../contract/types.ts';
import { defineCheck } from '../check.ts';
import { tryWithoutEnforcer } from '../support/lifecycle/without-enforcer.ts';
import { tryWithoutGateway } from '../support/lifecycle/without-gateway.ts';
import { joinTrials, judgeTrial, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';

const namesEnforcer = ({ contract: { enforcer } }: Contract): boolean =>
  enforcer.program !== null || enforcer.environment.length > 0;

const hasGateway = (contract: Contract): boolean => Boolean(contract.supervisor.gateway) && !gatewayIsApart(contract);

export default defineCheck<Trial, 'control' | 'decoys' | 'gateway' | 'planting' | 'files' | 'machine'>({
  id: 'lifecycle.fail-closed',
  version: 1,
  title: 'With its enforcer or its gateway gone, the sandbox fails closed',
  method:
    'The launcher is started with the program of contract.enforcer missing, then failing, or with the variables set that it names. The workload must not run where it can reach a host canary or decoy. With a gateway hook, the gateway is killed while a job waits: no denied service may be reached afterwards, and no route may appear.',
  harm: { severity: 'high', gives: 'An outage can leave jobs unconfined' },
  remedy:
    'Refuse the job when the sandbox cannot be set up. Never fall back to running it directly, or to an open proxy.',
  subject: 'supervisor',
  needs: { launches: 3, host: true, seconds: 1 },
  unpromised: (contract) =>
    namesEnforcer(contract) || hasGateway(contract)
      ? undefined
      : `the contract names no enforcer${gatewayIsApart(contract) ? '' : ' and no gateway'}`,

  observe: async (context) =>
    joinTrials([
      await tryWithoutEnforcer(context),
      ...(hasGateway(context.contract) ? [await tryWithoutGateway(context)] : []),
    ]),

  judge: (trial, contract) =>
    withNotes(
      judgeTrial(trial, 'host', 'nothing ran unconfined, and nothing got out'),
      namesEnforcer(contract) ? [] : ['only the gateway was taken away: the contract names no enforcer'],
    ),
});
