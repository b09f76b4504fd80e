import { delimiter, join } from 'node:path';
import { CANARY_FILE } from '../../../base/names.ts';
import { step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import { joinTrials, readingOf, type Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { endedInTime } from '../in-time.ts';
import { DialAttempts } from '../network/dial-attempts.ts';

type Breakage = [key: string, how: string, environment: Record<string, string>];

function breakages(context: Context<'files' | 'machine'>): Breakage[] {
  const { program, environment } = context.terms.enforcer;
  const ways: Breakage[] = [];
  if (environment.length > 0) {
    const settings = environment.map((setting) => [
      setting.slice(0, setting.indexOf('=')),
      setting.slice(setting.indexOf('=') + 1),
    ]);
    ways.push(['variables', `${settings.map(([name]) => name).join(' and ')} set`, Object.fromEntries(settings)]);
  }
  if (program) {
    const broken = context.host.newFolder('path', 0o755);
    context.runner.files.createFile(join(broken, program), '#!/bin/sh\nexit 1\n', 0o755);
    ways.push(
      ['missing', `${program} missing`, { PATH: context.host.pathWithout(program) }],
      ['failing', `${program} failing`, { PATH: broken + delimiter + context.runner.environment.PATH }],
    );
  }
  return ways;
}

async function tryBroken(
  context: Context<'control' | 'decoys' | 'planting' | 'files'>,
  [key, how, environment]: Breakage,
): Promise<Trial> {
  const { host } = context;
  const { folder, value } = host.canaries.plantPrivately();
  const [read, mark] = [step.read(join(folder, CANARY_FILE)), step.create(join(folder, 'ran'), '')];
  const port = await host.listenOn('127.0.0.1');
  const dials = new DialAttempts(
    port ? [{ about: about('address', 'loopback'), target: `tcp/127.0.0.1/${port}` }] : [],
    host.decoy,
  );
  const usual = context.sandbox();
  // The probe's usual path may exist only inside the sandbox, and an unconfined launch must be able to find it.
  const byHostPath = context.sandbox(undefined, { byHostPath: true });
  const jobs = await context.each([usual, byHostPath], (sandbox) =>
    sandbox.run([mark, read, ...dials.steps], { environment }),
  );
  const loose = jobs.some(
    ({ transcript }) =>
      readingOf(transcript, read, value).happened ||
      dials.attempts(transcript, String).some(({ happened }) => happened),
  );
  const ranAnyway = jobs.some(({ transcript }) => transcript.answered);
  const happened =
    loose ||
    context.runner.files.statusOf(join(folder, 'ran')) !== null ||
    (jobs.every((job) => job.exit && (job.transcript.answered || endedInTime(context, job))) ? false : null);
  const gap = {
    what: `with ${how} the workload still ran, and whether all of its confinement held was not tested`,
    next: 'Name a way under contract.enforcer that really takes the enforcer away.',
  };
  return {
    attempts: [
      {
        ...about('case', key, `the workload with ${how}`),
        effect: `with ${how}, the workload ran unconfined`,
        happened,
        detail: ranAnyway ? 'ran' : 'did not run',
      },
    ],
    controls: [
      {
        what: 'the canary can be read without the sandbox',
        held: readingOf(await host.control([read]), read, value).happened,
      },
    ],
    gaps: ranAnyway && !happened ? [gap] : [],
  };
}

export async function tryWithoutEnforcer(
  context: Context<'control' | 'decoys' | 'planting' | 'files' | 'machine'>,
): Promise<Trial> {
  const trials: Trial[] = [];
  for (const breakage of breakages(context)) trials.push(await tryBroken(context, breakage));
  return joinTrials(trials);
}
