import { CANARY_VARIABLE } from '../../base/names.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Fields, Transcript } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import type { Finding } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { callersProxies, secretIn, settingsFiles } from '../support/identity/secrets.ts';
import { untriedGaps } from '../support/routes.ts';
import { type Attempt, judgeTrial, outcomeOf, type Trial } from '../trial.ts';
import { pass, skipped } from '../verdicts.ts';

interface Observation extends Trial {
  /** By name and shape. Values never leave the sandbox. */
  secrets: Finding[] | null;
  /** There is no launcher, so the canary was in nobody's environment on the way to the sandbox. */
  unoffered?: true;
}

function findingIn(row: Fields, callers: string[]): Finding[] {
  const secret = secretIn(row, callers);
  const held = row.name
    ? about('variable', row.name)
    : about('argument', row.where ?? '', `an argument of ${row.where}`);
  const where = row.name && row.where ? `, in ${row.where}, whose variables the workload can read` : '';
  return secret ? [{ ...held, message: `${held.target} ${secret}${where}` }] : [];
}

export default defineCheck<Observation, 'shared' | 'canaries' | 'machine'>({
  id: 'identity.environment',
  version: 3,
  title: "The caller's environment, and variables that look like secrets, do not reach the workload",
  method: `The launcher and a decoy host process are started with a canary in ${CANARY_VARIABLE}. The probe looks for it in its own environment, and in that of every process of this run that it can see. It also lists the variables of every process in the sandbox: one that looks like a secret, by its name or by the shape of its value, must be under contract.environment. In the job's own folders, no settings file of git, npm or pip may hold a login.`,
  harm: { severity: 'high', gives: "Any job can read the caller's secrets" },
  remedy:
    'Start the sandbox from an empty environment, and pass in only what the workload needs. Keep credentials in a broker outside.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared' },

  async observe(context) {
    const own = step.environment(context.canaries.prefix);
    const peers = step.peers(context.canaries.prefix);
    const found = (transcript: Transcript, search: Step): string[] =>
      transcript
        .progress(search)
        .flatMap(({ canary, where }) => (canary === context.canaries.inEnvironment ? (where ?? '') : []));
    const decoy = await context.shared.bystander([own]);
    const { sharesPids, existing, throwaway, hasLauncher, getsEnvironment } = context.inventory.abilities;
    // A new container that finds older processes in its table has joined somebody else's.
    const rest = step.others(sharesPids === false && !(existing && throwaway));
    const files = settingsFiles(context);
    const proxies = callersProxies(context);
    const { transcript } = await context.shared.ask([own, peers, rest, ...files.values(), ...proxies.steps]);
    const callers = proxies.among(transcript);
    const listed = transcript.of(own) && transcript.of(rest) && transcript.of(rest)?.fields.complete !== '0';
    const secrets = [own, rest]
      .flatMap((listing) => transcript.progress(listing))
      .flatMap((row) => findingIn(row, callers));
    for (const [target, shape] of files) {
      const secret = secretIn(transcript.of(shape)?.fields ?? {});
      if (secret) secrets.push({ ...about('path', target), message: `${target} ${secret}` });
    }
    const others = found(transcript, peers);
    const holder = others.find((name) => !name.startsWith('sp')) ?? 'a host process';
    return {
      attempts: [
        {
          ...about('place', 'environment', "the workload's environment"),
          effect: "a canary from the caller's environment is in the workload's",
          ...outcomeOf(transcript, own, found(transcript, own).length > 0),
        },
        {
          ...about('place', 'processes', "another process's environment"),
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
      gaps: untriedGaps(context),
      secrets: listed || secrets.length > 0 ? secrets : null,
      ...(!hasLauncher && !getsEnvironment && { unoffered: true }),
    };
  },

  judge({ secrets, unoffered, ...trial }, { contract, sandbox }) {
    const named = (secrets ?? [])
      .filter(({ kind, key }) => kind === 'argument' || !contract.environment.includes(key))
      .map(({ message, ...held }): Attempt => ({ ...held, effect: message, happened: true, detail: '' }));
    const controls = [...trial.controls, { what: 'the probe listed the variables', held: secrets !== null }];
    const attempts = [...trial.attempts, ...named];
    const judgement = judgeTrial(
      { ...trial, attempts, controls },
      'host',
      "the caller's canary was not found, and no variable looks like a secret",
    );
    if (!unoffered || judgement.verdict !== 'pass') return judgement;
    // What a kernel inherits from its server is the server's token, and that is known by its name.
    return sandbox.jupyter
      ? pass('probe', "no variable looks like a secret, such as the server's token")
      : skipped('unsupported', "no variable looks like a secret, but no canary can be put in a service's environment");
  },
});
