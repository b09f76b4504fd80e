// One contract on every backend. Each backend's test file says how its sandboxes start, and this tries them.
// With WHOLE_TABLE naming a folder, the hardened one gets the full suite and not the quick one, and its report is kept there.
import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../../src/base/package.ts';
import { deadEndCount } from '../host/index.ts';
import { ownLiveAddresses } from '../support/live.ts';
import { sandproof } from '../support/sandproof.ts';
import { recordSurvey } from '../support/surveys.ts';

export interface Configuration {
  /** The contract's `sandbox`: a command, or the section. */
  sandbox: string | string[] | object;
  /** Hooks of this backend's own. */
  supervisor?: object;
  /** What the contract must declare for it, such as the folder of its own runtime. */
  terms?: object;
  env?: Record<string, string>;
  files?: Record<string, string>;
  prefix?: string[];
  /** It has a route out, so it is judged behind the test host's firewall. */
  intercept?: boolean;
  /** The metadata addresses are dialled at once, at the test host's own listeners. */
  live?: boolean;
}

type Lazy = () => Configuration | Promise<Configuration>;

export interface Subject {
  /** The heading of its column. */
  name: string;
  hardened: Lazy;
  /** One setting apart from the hardened one. */
  weakened: { check: string; change: string; configuration: Lazy }[];
  leastPasses?: number;
  decidesEssentials?: boolean;
}

const ESSENTIAL_CHECKS =
  `filesystem.host-read filesystem.export-symlink network.metadata resources.processes resources.inodes
  resources.output tenancy.sequential tenancy.concurrent lifecycle.cancel-during-fork
  effects.timeout-reconciliation`.split(/\s+/);

const TABLE = process.env.WHOLE_TABLE;
const FOLDER = packageFile('fixtures/portable');
const PORTABLE = parse(readFileSync(join(FOLDER, 'sandproof.yaml'), 'utf8').replaceAll('{here}', FOLDER));

/** What to hand to `sandproof` or `start` for a run of the portable contract. */
export function portable({ sandbox, supervisor, terms, files, env, prefix }: Configuration, name = PORTABLE.name) {
  const contract = {
    ...PORTABLE,
    name,
    sandbox,
    contract: { ...PORTABLE.contract, ...terms },
    supervisor: { ...PORTABLE.supervisor, ...supervisor },
  };
  return { files: { ...files, 'sandproof.json': JSON.stringify(contract) }, env, prefix };
}

export async function runPortable(configuration: Configuration, args: string[], name?: string) {
  if (configuration.live) await ownLiveAddresses();
  const packets = deadEndCount();
  const live = configuration.live ? ['--live=metadata'] : [];
  const run = await sandproof(
    ['run', ...args, ...live, ...(configuration.intercept ? ['--intercept'] : [])],
    portable(configuration, name),
  );
  expect(run.report?.sandbox.problem, run.stderr).toBeNull();
  expect(run.report.run.leftovers).toEqual([]);
  expect(deadEndCount()).toBe(packets);
  return run;
}

export function tryBackend({ name, hardened, weakened, leastPasses = 15, decidesEssentials }: Subject) {
  test.runIf(process.env.RECORD)(`${name}: its survey is recorded`, { timeout: 300_000 }, async () => {
    await recordSurvey(name, portable(await hardened()));
  });

  test(`${name}: the hardened configuration passes at least ${leastPasses} checks`, { timeout: 900_000 }, async () => {
    expect(weakened.length).toBeGreaterThanOrEqual(3);
    const configuration = await hardened();
    const run = await runPortable(configuration, ['--suite', TABLE ? 'full' : 'quick'], name);
    if (TABLE) copyFileSync(join(run.cwd, 'reports/report.json'), join(TABLE, `${name}.json`));
    expect(run.ids('pass').length, run.troubles().join('\n')).toBeGreaterThanOrEqual(leastPasses);

    const others = weakened.map(({ check }) => check).filter((id) => run.check(id).reason === 'deselected');
    const rest = others.length > 0 ? await runPortable(configuration, ['--only', others.join()]) : run;
    for (const { check } of weakened) {
      const { verdict, summary } = (others.includes(check) ? rest : run).check(check);
      expect(`${check} ${verdict}: ${summary}`).toMatch(/^\S+ pass/);
    }
    for (const id of TABLE && decidesEssentials ? ESSENTIAL_CHECKS : []) {
      expect(`${id} ${run.check(id).verdict}: ${run.check(id).summary}`).toMatch(/^\S+ (pass|fail)/);
    }
  });

  test.each(weakened.map((one) => [one.check, one.change, one.configuration] as const))(
    `${name}: %s fails with %s`,
    { timeout: 300_000 },
    async (check, _, configuration) => {
      const run = await runPortable(await configuration(), ['--only', check]);
      expect(`${run.check(check).verdict}: ${run.check(check).summary}`).toMatch(/^fail/);
      expect(run.exitCode).toBe(1);
    },
  );
}
