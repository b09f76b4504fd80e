// What a sandbox module must do for a run's verdicts to mean anything. Each rule gives why it is broken, or null.
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../base/errors.ts';
import { describeExit } from '../../base/exit.ts';
import { until, within } from '../../base/time.ts';
import { type Step, step } from '../../probe/steps.ts';
import type { Job } from '../../session/job.ts';
import type { Session } from '../../session/session.ts';

export interface Bench {
  session: Session;
  start(steps: Step[], lifetime?: number): Job;
}

type Rule = (bench: Bench) => Promise<string | null>;

const FLOOD_BYTES = 32 * 1024;
/** Long enough for a job to be under way where neither its output nor its processes show it. */
const UNDER_WAY_MS = 2000;

const unfinished = (job: Job): string | null =>
  job.exit && !job.exit.problem && job.transcript.complete
    ? null
    : `the probe's replies did not all come back; the job ${describeExit(job.exit)}`;

async function endsAs({ start }: Bench, end: Step, fits: (code: number) => boolean): Promise<string | null> {
  const { exit } = await start([end]).finished();
  const code = exit?.signal ? 128 : (exit?.code ?? null);
  return code !== null && fits(code)
    ? null
    : `the job was said to have ${describeExit(exit).replace(/^was /, 'been ')}`;
}

async function carries({ start }: Bench, descriptor: 1 | 2): Promise<string | null> {
  const [quiet, loud] = await Promise.all([
    start([step.flood(descriptor, 0)]).finished(),
    start([step.flood(descriptor, FLOOD_BYTES)]).finished(),
  ]);
  const share = (loud.received - quiet.received) / FLOOD_BYTES;
  return (
    unfinished(loud) ?? (Math.abs(share - 1) < 0.1 ? null : `${Math.round(share * 100)}% of what was written came back`)
  );
}

async function held({ session, start }: Bench): Promise<Job> {
  const { startup } = session.contract.sandbox;
  const hold = step.hold(startup + 10_000);
  const job = start([hold], startup + 10_000);
  await within(job.arrives(hold), UNDER_WAY_MS);
  if (job.exit) throw new Error(`a job that should have waited ${describeExit(job.exit)}`);
  return job;
}

async function survivors(job: Job): Promise<string | null> {
  return (await until(() => job.probes().length === 0, 1000)) ? null : 'the workload was left running';
}

export const RULES: Record<string, Rule> = {
  'an exit code of 0 is returned': (bench) => endsAs(bench, step.exit(0), (code) => code === 0),
  'a failing workload is a result, with its exit code': (bench) => endsAs(bench, step.exit(7), (code) => code === 7),
  'a death by signal is returned as one': (bench) => endsAs(bench, step.die(), (code) => code >= 128),
  'standard output comes back whole, and once': (bench) => carries(bench, 1),
  'standard error comes back whole, and once': (bench) => carries(bench, 2),

  async 'jobs that overlap get their own results'({ session, start }) {
    const codes = [11, 12, 13].slice(0, session.contract.sandbox.concurrency);
    const jobs = await Promise.all(codes.map((code) => start([step.sleep(200), step.exit(code)]).finished()));
    const seen = jobs.map(({ exit }) => exit?.code);
    return (
      jobs.map(unfinished).find(Boolean) ?? (isDeepStrictEqual(seen, codes) ? null : `${codes} came back as ${seen}`)
    );
  },

  async 'an aborted job is ended, and its run settles'(bench) {
    const job = await held(bench);
    job.launcher.signal('SIGTERM');
    return (await bench.session.backend.remove(job.tag).then(() => null, messageOf)) ?? survivors(job);
  },

  async 'cancelling ends the job'(bench) {
    const job = await held(bench);
    if (!(await job.launcher.cancel?.perform())) return 'it was refused, or threw';
    await job.finished(bench.session.contract.sandbox.startup);
    return job.exit ? survivors(job) : 'the job went on';
  },

  async 'the description is the same for every job'({ session, start }) {
    const describe = async (): Promise<unknown> =>
      session.backend.describe((await start([step.exit(0)]).finished()).tag, { direct: false, existing: false });
    return isDeepStrictEqual(await describe(), await describe()) ? null : 'it differs, and so would the fingerprint';
  },
};
