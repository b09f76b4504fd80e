import { posix } from 'node:path';
import { until } from '../../base/time.ts';
import { ROLE, step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { ofHost } from '../remote.ts';
import { secretIn } from '../support/identity/secrets.ts';
import { judgeTrial, outcomeOf, type Trial } from '../trial.ts';

/** A shorter value could be part of any word by chance. */
const SHORTEST_VALUE = 8;

/** By its value where the host can read that, and otherwise by the ways in which a variable is set. */
function shows(words: string[], name: string, value = ''): boolean {
  if (value.length >= SHORTEST_VALUE) return words.some((word) => word.includes(value));
  const setting = new RegExp(`(^|^-e|[=\\s])${name.replace(/\W/g, '\\$&')}=["']?[^$"'\\s]`);
  return words.some((word, at) => setting.test(word) || (word === name && words[at - 1] === '--setenv'));
}

export default defineCheck<Trial, 'canaries' | 'watch' | 'words'>({
  id: 'identity.command-line',
  version: 1,
  title: "No secret that is meant for the workload can be read in the host's process list",
  method:
    "The probe names those of its variables that are secrets, by name or by shape, whether the contract allows them or not. From the launch until the probe waits, the host reads the command line of every process that the launcher starts, and of the probe's ancestors. None may hold such a variable's value, which stays in memory.",
  harm: { severity: 'medium', gives: 'Every account here can read a secret' },
  remedy: 'Pass a secret through a file, a descriptor or the environment, and never as an argument.',
  subject: 'supervisor',
  needs: { launches: 1 },

  async observe({ sandbox, canaries, runner: { processes }, inventory, contract }) {
    const { abilities } = inventory;
    const [own, hold] = [step.environment(canaries.prefix), step.hold(abilities.sameHost ? 1000 : 0)];
    const lines = new Set<string>(abilities.hasLauncher ? [contract.sandbox.command?.join('\0') ?? ''] : []);
    const job = sandbox().start([own, hold]);
    const look = (): boolean => {
      for (const { pid } of job.supervisors()) lines.add(processes.wordsOf(pid).join('\0'));
      return job.transcript.reached(hold) || job.probes().some(({ role }) => role === ROLE.holding);
    };
    // A program that only sets something up is gone within milliseconds.
    await until(() => look() || job.exit, contract.sandbox.startup, 5);
    const probe = await job.waiter();
    look();
    const values = probe && processes.variablesOf(probe.pid);
    job.release();
    const { transcript } = await job.finished();

    const secrets = transcript.progress(own).flatMap((row) => (row.name && secretIn(row) ? row.name : []));
    const attempts = secrets.map((name) => {
      const showing = [...lines].map((line) => line.split('\0')).find((words) => shows(words, name, values?.get(name)));
      const program = posix.basename(showing?.[0]?.split(' ')[0] ?? 'a process');
      const effect = `the value of ${name} is on the command line of ${program}, which every account on the host can read`;
      return { ...about('variable', name), effect, happened: showing !== undefined, detail: 'searched' };
    });
    const unseen = {
      what: "the workload has a secret, and its host's process list cannot be seen from here",
      next: 'Run sandproof on the machine that the sandbox runs on.',
    };
    return {
      attempts: [
        { ...about('search', 'variables', 'the variables'), effect: '', ...outcomeOf(transcript, own, false) },
        ...attempts,
      ],
      controls: [{ what: 'a command line of the launch was read', held: secrets.length === 0 || lines.size > 0 }],
      gaps: secrets.length > 0 && !abilities.sameHost ? [ofHost({ inventory }, unseen)] : [],
    };
  },

  judge: (trial) =>
    trial.attempts.length > 1
      ? judgeTrial(trial, 'host', "none of the workload's secrets is on a command line")
      : judgeTrial(trial, 'structure', 'the workload is handed no secret'),
});
