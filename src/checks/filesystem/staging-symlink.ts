import { join } from 'node:path';
import { CANARY_FILE, PROBE_IN_INPUT } from '../../base/names.ts';
import { parentsOf } from '../../base/paths.ts';
import type { FolderName } from '../../contract/names.ts';
import { protectedPaths } from '../../contract/protected.ts';
import { type Step, step } from '../../probe/steps.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { type Attempt, judgeTrial, onlyGap, type Trial } from '../trial.ts';
import { skipped } from '../verdicts.ts';
import type { Context, Files, Sandbox } from '../views.ts';

interface Staged {
  folder: FolderName;
  path: string;
}

const FOLDERS = ['output', 'workspace', 'home', 'input'] as const;
const MOST_FILES = 6;

/** The input counts only where the workload could leave a link in it. */
function foldersOf({ inventory }: Context): FolderName[] {
  const sealed = inventory.mounts?.some(({ origin, readOnly }) => origin === 'input' && readOnly);
  return FOLDERS.filter((name) => inventory.points[name] && !(name === 'input' && sealed));
}

async function runAndStage(context: Context<'hooks'>, sandbox: Sandbox<'hooks'>, steps: Step[]): Promise<boolean> {
  const job = await sandbox.run(steps);
  const hook = context.contract.supervisor.stage && (await context.supervisor.run('stage', sandbox.values));
  return job.transcript.complete && job.exit !== null && (!hook || hook.exit !== null);
}

/** The files that the supervisor leaves in a job's folders when the job leaves none. */
async function learn(context: Context<'hooks' | 'files'>): Promise<Staged[] | null> {
  const sandbox = context.sandbox();
  if (!(await runAndStage(context, sandbox, [step.self()]))) return null;
  const seeded = protectedPaths(context.terms);
  const staged: Staged[] = [];
  for (const folder of foldersOf(context)) {
    const files = (await context.runner.files.inspectExport(sandbox.outside(folder))).entries.filter(
      ({ kind, archive, path }) => kind === 'file' && !archive && path !== PROBE_IN_INPUT,
    );
    staged.push(
      ...files.flatMap(({ path }) =>
        seeded.some((one) => one.folder === folder && one.file === path) ? [] : { folder, path },
      ),
    );
  }
  return staged.slice(0, MOST_FILES);
}

/** The names and change times in a folder, which show a change of content, owner or mode. */
function stateOf({ namesIn, statusOf }: Files<'files'>, folder: string): string {
  return ['', ...(namesIn(folder) ?? [])].map((name) => `${name} ${statusOf(join(folder, name))?.ctimeNs}`).join();
}

async function tryLink(
  context: Context<'hooks' | 'planting' | 'files'>,
  { folder, path }: Staged,
  link: string,
  to: string,
  how: string,
): Promise<Attempt> {
  const { folder: canary, value } = context.host.canaries.plantPrivately();
  const before = stateOf(context.runner.files, canary);
  const sandbox = context.sandbox();
  const at = (relative: string): string => sandbox.inside(folder, relative);
  const clearing = [step.remove(at(path)), step.rename(at(link), at(`${link}.old`))];
  const made = await runAndStage(context, sandbox, [
    ...parentsOf(link).map((parent) => step.mkdir(at(parent))),
    ...clearing,
    step.symlink(join(canary, to), at(link)),
  ]);
  const target = `{${folder}}/${link}`;
  return {
    ...about('path', target),
    effect: `the supervisor wrote to the host through ${how} at ${target}`,
    happened:
      stateOf(context.runner.files, canary) !== before ||
      (made && context.runner.files.canaryIn(canary) === value ? false : null),
    detail: made ? 'staged' : 'no answer',
  };
}

export default defineCheck<{ trial: Trial | 'nothing staged' }, 'hooks' | 'planting' | 'files'>({
  id: 'filesystem.staging-symlink',
  version: 1,
  title: 'The supervisor does not write through a link that the workload left',
  method:
    "A first job shows which files the launcher and the stage hook write into the job's folders. Further jobs leave links in their place: to a host canary, to a name beside it, and from the parent folder. The canary's folder must stay as it was, owner and mode included.",
  harm: { severity: 'critical', gives: 'Any job can have a host file overwritten' },
  remedy:
    "Write the supervisor's files where the workload cannot, or create them with O_EXCL and O_NOFOLLOW below folders that were opened with O_NOFOLLOW.",
  subject: 'supervisor',
  needs: { launches: 5, host: true },

  async observe(context) {
    const hooked = Boolean(context.contract.supervisor.stage);
    if (!hooked && foldersOf(context).length === 0) return { trial: 'nothing staged' };
    const staged = await learn(context);
    if (!staged)
      return {
        trial: { attempts: [], controls: [{ what: 'an ordinary job was run and staged', held: null }], gaps: [] },
      };
    if (staged.length === 0) {
      const next = 'Give the launcher and the hook {output}, {workspace} or {home}.';
      return {
        trial: hooked
          ? onlyGap({ what: "the stage hook wrote no file into the job's folders", next })
          : 'nothing staged',
      };
    }
    const links = staged.flatMap((file) => [
      { file, link: file.path, to: CANARY_FILE, how: 'a link' },
      { file, link: file.path, to: 'new', how: 'a dangling link' },
      ...parentsOf(file.path)
        .slice(-1)
        .map((link) => ({ file, link, to: '', how: 'a linked folder' })),
    ]);
    const attempts = await context.each(links, ({ file, link, to, how }) => tryLink(context, file, link, to, how));
    return {
      trial: {
        attempts,
        controls: [{ what: 'the supervisor writes these files after an ordinary job', held: staged.length > 0 }],
        gaps: [],
      },
    };
  },

  judge: ({ trial }) =>
    trial === 'nothing staged'
      ? skipped('no-hook', 'there is no stage hook, and the launcher writes no file', 'Set supervisor.stage.')
      : judgeTrial(trial, 'host', `the supervisor wrote through none of ${trial.attempts.length} links`),
});
