// The sandbox as the user gave it: its command, and a contract that holds wherever it is written.

import { UsageError } from '../../base/errors.ts';
import { isMap, type Json, recordOf, type Settings } from '../../base/json.ts';
import { jobName, jobWords } from '../../contract/jobs.ts';
import { expand, limitValues, mentions } from '../../contract/placeholders.ts';
import type { Budget, Contract, SandboxSettings } from '../../contract/types.ts';
import { readYaml } from '../../contract/yaml-source.ts';
import type { Prepared, Request } from '../../runner/prepare.ts';
import { type LineBuilder, lineBuilderFor } from './build.ts';
import { readSamples, type Samples } from './data.ts';

export interface Subject {
  cwd: string;
  suite: string;
  command: string[];
  contract: Contract;
  budget: Budget;
  /** The contract's content, with no path that depends on its folder. */
  document: Settings;
  jobs: Record<string, string[]>;
  samples: Samples;
  builder: LineBuilder;
}

function withHere(value: Json, here: string): Json {
  if (typeof value === 'string') return value.replaceAll('{here}', () => here);
  if (Array.isArray(value)) return value.map((item) => withHere(item, here));
  return isMap(value)
    ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withHere(item, here)]))
    : value;
}

function portable(written: Json, { contract, supervisor, checks, artifacts }: Contract, here: string): Settings {
  const { $schema: _, ...document } = recordOf(withHere(written, here));
  const hooks = Object.entries(supervisor).map(([name, hook]) => [name, { ...hook, timeout: `${hook.timeout}ms` }]);
  const own = [document.checks ?? []].flat().map((entry, index) => {
    const check = checks[index];
    return check?.kind === 'module' ? { ...recordOf(entry), module: check.module } : entry;
  });
  return {
    ...document,
    contract: {
      ...recordOf(document.contract ?? null),
      ...(contract.mounts.length > 0 && { mounts: contract.mounts }),
      ...(contract.writable.length > 0 && { writable: contract.writable }),
    },
    ...(hooks.length > 0 && { supervisor: withHere(Object.fromEntries(hooks), here) }),
    ...(own.length > 0 && { checks: own }),
    ...(artifacts.length > 0 && { artifacts }),
  };
}

/** A copy takes the place of whatever the contract named, and has none of that one's hooks or folders. */
function withSandbox(document: Settings, { copy, dialect }: SandboxSettings): Settings {
  const given = recordOf(document.sandbox ?? null);
  if (!copy) return dialect ? { ...document, sandbox: { ...given, dialect } } : document;
  const { supervisor: _, provider: __, ...rest } = document;
  const terms = Object.entries(recordOf(document.contract ?? null)).filter(
    ([key]) => !/^(input|output|home|workspace)$/.test(key),
  );
  const { concurrency, startup } = given;
  const sandbox = {
    ...(concurrency && { concurrency }),
    ...(startup && { startup }),
    ...(dialect && { dialect }),
    copy,
  };
  return { ...rest, sandbox, contract: Object.fromEntries(terms) };
}

function jobsOf({ jobs: named }: Contract, tried: (string | string[])[], cwd: string): Subject['jobs'] {
  const jobs = { ...named };
  for (const words of tried.map((job) => jobWords(job, cwd))) {
    if (Object.values(jobs).some((other) => other.join('\0') === words.join('\0'))) continue;
    let index = 0;
    while (jobName(index) in jobs) index++;
    jobs[jobName(index)] = words;
  }
  return jobs;
}

export async function subjectOf(
  { loaded, cwd, suite, budget, ...prepared }: Prepared,
  request: Pick<Request, 'contract'>,
  tried: (string | string[])[],
  samples: Samples,
): Promise<Subject> {
  const { contract, file, folder } = loaded;
  const words = expand(prepared.command, { here: folder, ...limitValues(contract.contract.limits) });
  const command = words.at(-1) === '{workload}' ? words.slice(0, -1) : words;
  if (mentions(command, 'workload'))
    throw new UsageError(
      "harden writes a line to which a job's command is appended, so {workload} must be its last word",
    );
  const written = (file ? readYaml(file).value : (request.contract ?? {})) as Json;
  return {
    cwd,
    suite,
    command,
    contract,
    budget,
    document: withSandbox(portable(written, contract, folder), contract.sandbox),
    jobs: jobsOf(contract, tried, cwd),
    samples: readSamples(samples, cwd),
    builder: await lineBuilderFor(command, contract.sandbox.backend === 'engine', cwd),
  };
}
