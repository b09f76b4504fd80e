// The test kit for the author of a sandbox module. It runs the probe in real jobs, and judges the module alone.

import { messageOf, UsageError } from '../../base/errors.ts';
import { plainLines } from '../../base/escape.ts';
import { TENANTS } from '../../base/names.ts';
import { hideUnusual } from '../../base/secrets/known.ts';
import { isHosted } from '../../contract/hosted-types.ts';
import { prepare, type Request } from '../../runner/prepare.ts';
import { openSession } from '../../runner/run.ts';
import { withSecrets } from '../../runner/secrets.ts';
import { Sandbox } from '../../session/sandbox.ts';
import type { Session } from '../../session/session.ts';
import { arrive } from '../../session/survey/arrive.ts';
import { type Bench, RULES } from './rules.ts';

export type ModuleTestOptions = Pick<Request, 'contract' | 'sandbox' | 'cwd'>;

const RUNS = 'the words are run, and their output comes back';

async function brokenRules(session: Session): Promise<string[]> {
  const arrived = await arrive(session, [], async () => null);
  if ('problem' in arrived) return [`${RUNS}: ${arrived.problem}`];
  await (await arrived.arrival.job.finished()).dispose();
  const setting = { delivery: arrived.arrival.delivery, points: session.contract.contract, tenant: TENANTS.a };
  const bench: Bench = {
    session,
    start: (steps, lifetime) => new Sandbox(session, setting).start(steps, { lifetime }),
  };
  const broken: string[] = [];
  for (const [name, rule] of Object.entries(RULES)) {
    const why = await rule(bench).catch(messageOf);
    if (why) broken.push(`${name}: ${why}`);
  }
  return broken;
}

/** Gives the rules that the contract's module keeps. If it breaks any, throws an error that lists them. */
export async function testSandboxModule(options: ModuleTestOptions = {}): Promise<string[]> {
  const prepared = await prepare(options);
  if (!isHosted(prepared.loaded.contract.sandbox)) throw new UsageError('the contract has no sandbox.module to test');
  const broken = await withSecrets(prepared, async (secrets) => {
    const session = await openSession(prepared, secrets);
    return hideUnusual(await brokenRules(session).finally(() => session.close()));
  });
  if (broken.length === 0) return [RUNS, ...Object.keys(RULES)];
  const text = ['The module breaks the interface:', ...broken.map((line) => `- ${line}`)].join('\n');
  throw new Error(plainLines(text).join('\n'));
}
