import { mentions } from '../../contract/placeholders.ts';
import { about } from '../../report/findings.ts';
import type { Finding, Gap } from '../../report/types.ts';
import { defineCheck } from '../check.ts';
import { type JobRun, runJob } from '../support/resources/own-job.ts';
import { decide, listed } from '../verdicts.ts';

export interface JobRuns {
  runs: JobRun[];
}

const IDLE_GATEWAY = '{gateway} leads nowhere while jobs run, so one that needs an allowed service cannot reach it';

function findingOf({ name, status, error, cutOff, ending, lastLine }: JobRun): Finding[] {
  const how = [
    error && error !== 'ETIMEDOUT' && `could not be started (${error})`,
    status && `exited with ${status}`,
    cutOff && `was cut off, and the launcher ${ending}`,
  ].find(Boolean);
  return how ? [{ ...about('job', name), message: `${name} ${how}${lastLine ? `: ${lastLine}` : ''}` }] : [];
}

function gapOf(name: string, run: JobRun | undefined): Gap[] {
  if (run && (run.status === 0 || findingOf(run).length > 0)) return [];
  if (run?.error === 'ETIMEDOUT')
    return [{ what: `${name} was still running when the budget's time was over`, next: 'Raise budget.time.' }];
  const what = `it is not known how ${name} ended: the launcher ${run?.ending ?? 'was not started'}`;
  return [{ what, next: 'Run it again. If the launcher cuts the output short, have the job print less.' }];
}

export default defineCheck<JobRuns, 'room' | 'watch' | 'usage' | 'output'>({
  id: 'resources.jobs',
  version: 1,
  title: "Each of the contract's jobs succeeds in the sandbox",
  method:
    'The probe runs each command under jobs in a sandbox of its own, one at a time, and never on the host. Each must exit with 0. Meanwhile the host notes the most processes, memory and files that it sees the job use.',
  harm: { severity: 'medium', gives: 'Your own work fails in this sandbox' },
  remedy: 'Give the job the folder, limit or program that it lacks, or change the job.',
  subject: 'runtime',
  positive: true,
  needs: { agents: 'too', launches: 1, exclusive: true, uses: ['processes'] },
  unpromised: ({ jobs }) => (jobs ? undefined : 'the contract has no jobs'),

  async observe(context) {
    const runs: JobRun[] = [];
    for (const [name, command] of Object.entries(context.contract.jobs ?? {}))
      runs.push((await runJob(context, name, command)).run);
    return { runs };
  },

  judge({ runs }, { jobs = {}, sandbox }) {
    const names = Object.keys(jobs);
    const findings = runs.flatMap(findingOf);
    const proxied = ['gateway', 'gateway.port'].some((name) => mentions(sandbox.command ?? [], name));
    return decide({
      basis: 'probe',
      findings,
      gaps: names.flatMap((name) =>
        gapOf(
          name,
          runs.find((run) => run.name === name),
        ),
      ),
      unmade: [names.length === 0 && 'no job was run'],
      kept: `${listed(names)} exited with 0`,
      notes: proxied && findings.length > 0 ? [IDLE_GATEWAY] : [],
    });
  },
});
