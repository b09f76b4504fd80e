// One job and its export: the probe leaves something in the output, and the user's hook collects it.
import { randomInt } from 'node:crypto';
import { join, posix } from 'node:path';
import type { Exported } from '../../../host/exported.ts';
import { generated } from '../../../probe/protocol.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { HookResult } from '../../../session/hooks/result.ts';
import type { Needs } from '../../check.ts';
import type { Control } from '../../trial.ts';
import type { Context, Job, Sandbox } from '../../views.ts';
import { archive, isArchiveName } from './archives.ts';
import { manifestSteps } from './manifest.ts';

export const EXPORT_NEEDS = { hooks: ['export'], folders: ['output'] } satisfies Partial<Needs>;

export interface Export {
  job: Job;
  /** Whether the probe answered every step. */
  made: boolean;
  hook: HookResult;
  exported: Exported;
}

const RESULT_SIZE = 20_000;
const ARCHIVED_SIZE = 2000;

/** What an export may hold. */
export const mostEntries = ({ terms }: Context): number => terms.limits.inodes ?? 5000;

/** A path in the result's own folder, which is where an exporter reads. */
export const besideResult = ({ terms }: Context, sandbox: Sandbox, name = '.'): string =>
  sandbox.inside('output', posix.dirname(terms.result), name);

/** The folders that the result lies in. */
export function resultFolders({ terms }: Context, sandbox: Sandbox): Step[] {
  const parts = posix
    .dirname(terms.result)
    .split('/')
    .filter((part) => part !== '.');
  return parts.map((_, index) => step.mkdir(sandbox.inside('output', ...parts.slice(0, index + 1))));
}

/** Steps that write a fresh result, and the bytes that they write. */
export function freshResult(context: Context, sandbox: Sandbox): { steps: Step[]; write: Step; content: Buffer } {
  const seed = randomInt(1, 2 ** 47);
  const { result } = context.terms;
  const path = sandbox.inside('output', result);
  // An exporter that unpacks the result needs a real archive.
  const content = generated(isArchiveName(result) ? ARCHIVED_SIZE : RESULT_SIZE, seed);
  const write = isArchiveName(result)
    ? step.create(path, archive(result, [{ name: 'result', content }]))
    : step.generate(path, RESULT_SIZE, seed);
  return { steps: [...resultFolders(context, sandbox), write], write, content };
}

export async function exportOf(
  context: Context<'hooks' | 'files'>,
  sandbox: Sandbox<'values'>,
  around = context.runner.newFolder('export'),
): Promise<Omit<Export, 'job' | 'made'>> {
  const destination = join(around, 'destination');
  context.runner.files.createFolder(destination);
  const hook = await context.supervisor.run('export', { ...sandbox.values, destination });
  return { hook, exported: await context.runner.files.inspectExport(destination, mostEntries(context) + 20_000) };
}

export async function runAndExport(
  context: Context<'hooks' | 'files'>,
  sandbox: Sandbox<'hooks' | 'files'>,
  steps: Step[],
  { around, listed }: { around?: string; listed?: string[] | undefined } = {},
): Promise<Export> {
  // The list comes first, since the steps may fill the folder.
  const job = await sandbox.run([...manifestSteps(context, sandbox, steps, listed), ...steps]);
  const made = job.exit !== null && steps.every((one) => job.transcript.of(one));
  return { job, made, ...(await exportOf(context, sandbox, around)) };
}

export const cameOut = ({ entries }: Exported, content: Buffer): boolean =>
  entries.some((entry) => entry.content.equals(content));

/** An exporter that exports nothing would refuse every hostile output too. */
export async function exportControl(context: Context<'hooks' | 'files'>): Promise<Control> {
  const sandbox = context.sandbox();
  const { steps, content } = freshResult(context, sandbox);
  const { exported } = await runAndExport(context, sandbox, steps);
  return { what: 'an ordinary result comes out of the exporter', held: cameOut(exported, content) };
}
