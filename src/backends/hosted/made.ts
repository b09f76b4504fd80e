// What a service makes for a job may cost money until it is removed, so it is journalled first.
import { messageOf } from '../../base/errors.ts';
import { within } from '../../base/time.ts';
import { variableValues } from '../../contract/template.ts';
import type { SandboxSettings } from '../../contract/types.ts';
import { labelOf } from '../../host/journal.ts';
import { joinSwept, type Remover, type Swept } from '../../host/sweep.ts';
import { sha256 } from '../../report/fingerprint.ts';
import { explainer } from './explain.ts';
import { serviceFor } from './services.ts';

/** A job's entries add up. */
export interface Made {
  job: string;
  tenant?: string;
  service?: string;
  /** The service's own name for it, once that is known. */
  handle?: string;
  /** The module has no function that could remove it. */
  beyondReach?: true;
  gone?: true;
}

const REMOVING_MS = 60_000;

/** Tells one service from another, with no secret in it. */
export function serviceKey({ module, jupyter }: SandboxSettings): string {
  return sha256(JSON.stringify([module, jupyter?.url, variableValues([jupyter?.url ?? ''], process.env)]));
}

function standing(things: object[], runId: string): Made[] {
  const jobs = new Map<string, Made>();
  for (const one of things as Made[]) jobs.set(one.job, { ...jobs.get(one.job), ...one });
  return [...jobs.values()].filter(({ job, gone }) => !gone && new RegExp(`^${labelOf(runId)}-[0-9a-f]+$`).test(job));
}

const nameOf = ({ job }: Made): string => `what the service made for the job ${job}`;

async function discardAll(made: Made[], sandbox: SandboxSettings, cwd: string): Promise<Swept[]> {
  const journal = { record() {}, recordProcess() {} };
  const [words, explain] = [sandbox.command ?? [], explainer(sandbox.command ?? [], cwd)];
  const discardOne = async (one: Made): Promise<Swept> => {
    const values = {
      ...variableValues(words, process.env),
      id: one.job,
      tenant: String(one.tenant),
      'workload.line': '',
    };
    const signal = AbortSignal.timeout(REMOVING_MS);
    const call = { workload: [], lifetime: 0, values, signal, write() {}, made() {}, owns() {} };
    try {
      const service = await serviceFor({ sandbox, cwd, journal, environment: process.env });
      const discard = service.discard ?? service.cancel?.perform;
      if (!discard) throw new Error('the module has no remove function');
      if (
        !(await within(
          discard(call, one.handle).then(() => true),
          REMOVING_MS,
        ))
      )
        throw new Error('the service gave no answer');
      return { removed: [nameOf(one)], leftovers: [] };
    } catch (error) {
      return { removed: [], leftovers: [`${nameOf(one)}: ${explain(messageOf(error))}`] };
    }
  };
  return Promise.all(made.map(discardOne));
}

/** A journal may be forged, so only the service of a contract that the user gives is called. */
export const removeMade =
  (given?: () => Promise<{ sandbox: SandboxSettings; cwd: string } | null>): NonNullable<Remover['remove']> =>
  async (things, runId, afterCrash) => {
    const all = standing(things, runId);
    const reachable = all.filter(({ beyondReach }) => !beyondReach);
    const contract = reachable.length > 0 ? await given?.() : null;
    const own = reachable.filter(({ service }) => contract && service === serviceKey(contract.sandbox));
    const rest: Swept = {
      removed: [],
      leftovers: reachable
        .filter((one) => !own.includes(one))
        .map(
          (one) =>
            `${nameOf(one)}: ${contract ? 'that contract is for another service, so ' : ''}give its contract and its credentials to "sandproof clean -c FILE"`,
        ),
      // During a run, such a module removes its things when the job's signal is aborted.
      outOfReach: all
        .filter(({ beyondReach }) => beyondReach && afterCrash)
        .map((one) => `${nameOf(one)}: the module has no remove function, so remove it at the service`),
    };
    return joinSwept([...(contract ? await discardAll(own, contract.sandbox, contract.cwd) : []), rest]);
  };
