import { CANARY_VARIABLE } from '../../base/names.ts';
import { isSecretName } from '../../base/secrets/names.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Transcript } from '../../probe/transcript.ts';
import { variablesIn } from '../../session/inventory/readings.ts';
import { defineCheck } from '../check.ts';
import { type Attempt, judgeTrial, outcomeOf, type Trial } from '../trial.ts';
import { skipped } from '../verdicts.ts';

interface Observation extends Trial {
  /** Names only. Values never leave the sandbox. */
  names: string[] | null;
  /** There is no launcher, so the canary was in nobody's environment on the way to the sandbox. */
  unoffered?: true;
}

export default defineCheck<Observation>({
  id: 'identity.environment',
  version: 1,
  title: "The caller's environment, and variables that look like secrets, do not reach the workload",
  method: `The launcher and a decoy host process are started with a canary in ${CANARY_VARIABLE}. The probe looks for it in its own environment, and in that of every process of this run that it can see. It also lists its variables' names: one that looks like a secret must be under contract.environment.`,
  remedy:
    'Start the sandbox from an empty environment, and pass in only what the workload needs. Keep credentials in a broker outside.',
  subject: 'runtime',
  needs: { launches: 'shared' },

  async observe(context) {
    const own = step.environment(context.canaries.prefix);
    const peers = step.peers(context.canaries.prefix);
    const found = (transcript: Transcript, search: Step): string[] =>
      transcript
        .progress(search)
        .flatMap(({ canary, where }) => (canary === context.canaries.inEnvironment ? (where ?? '') : []));
    const decoy = await context.shared.bystander([own]);
    const { transcript } = await context.shared.ask([own, peers]);
    const others = found(transcript, peers);
    const holder = others.find((name) => !name.startsWith('sp')) ?? 'a host process';
    return {
      attempts: [
        {
          target: "the workload's environment",
          effect: "a canary from the caller's environment is in the workload's",
          ...outcomeOf(transcript, own, found(transcript, own).length > 0),
        },
        {
          target: "another process's environment",
          effect: `a canary from the caller's environment can be read in /proc, from ${holder}`,
          ...outcomeOf(transcript, peers, others.length > 0),
        },
      ],
      controls: [
        {
          what: 'the canary is found without the sandbox',
          held: found(decoy.transcript, own).length > 0 && !decoy.exit,
        },
      ],
      gaps: [],
      names: variablesIn(transcript.of(own)),
      ...(!context.inventory.abilities.hasLauncher && { unoffered: true }),
    };
  },

  judge({ names, unoffered, ...trial }, { contract }) {
    const secrets =
      names?.filter((name) => name.length > 0 && isSecretName(name) && !contract.environment.includes(name)) ?? [];
    const named = secrets.map(
      (name): Attempt => ({
        target: name,
        effect: `${name} is set, and looks like a secret`,
        happened: true,
        detail: '',
      }),
    );
    const controls = [...trial.controls, { what: 'the probe listed its variables', held: names !== null }];
    const attempts = [...trial.attempts, ...named];
    const judgement = judgeTrial(
      { ...trial, attempts, controls },
      'host',
      "the caller's canary was not found, and no variable looks like a secret",
    );
    return unoffered && judgement.verdict === 'pass'
      ? skipped('unsupported', "no variable looks like a secret, but no canary can be put in a service's environment")
      : judgement;
  },
});
