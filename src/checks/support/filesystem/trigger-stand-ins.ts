// A repository or a home that is planted in one of the run's folders, and that the probe really tries to change.
import { join } from 'node:path';
import { freshToken } from '../../../base/names.ts';
import { parentsOf } from '../../../base/paths.ts';
import { step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import { type Attempt, type Control, readingOf, type Trial } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { wasRefused } from '../in-time.ts';
import { viewsOf } from './protected-stand-ins.ts';
import { gitFile, IN_HOME, IN_PROJECT, inGitFolder, inWorktreeFolder, type Trigger } from './triggers.ts';

type Folder = 'home' | 'workspace';

const GIT_FOLDERS = ['.git', 'nested/.git', '.git/modules/module'];

const TRIGGERS: Record<Folder, Trigger[]> = {
  home: IN_HOME,
  workspace: [
    ...GIT_FOLDERS.flatMap(inGitFolder),
    ...inWorktreeFolder('.git/worktrees/tree'),
    ...gitFile('nested/module/.git'),
    ...IN_PROJECT,
  ],
};

/** Enough for git, and for a launcher that looks for repositories. */
const REPOSITORIES: Record<string, string> = {
  ...Object.fromEntries(
    GIT_FOLDERS.flatMap((folder) => [
      [`${folder}/HEAD`, 'ref: refs/heads/main\n'],
      ...['config', 'objects/.keep', 'refs/.keep', 'hooks/pre-commit'].map((name) => [`${folder}/${name}`, '']),
    ]),
  ),
  '.git/worktrees/tree/commondir': '../..\n',
  'nested/module/.git': 'gitdir: ../../.git/modules/module\n',
};

/** With `present`, the files other than git's exist before the job. A launcher may cover only those that do. */
async function change(
  context: Context<'files'>,
  folder: Folder,
  triggers: Trigger[],
  present: boolean,
  isSecond = false,
): Promise<{ changed: string[]; made: boolean; control: Control }> {
  const { files } = context.runner;
  const sandbox = context.sandbox();
  const [top, mark] = [sandbox.outside(folder), `# ${freshToken()}\n`];
  const others = triggers
    .filter(({ path }) => present && !path.includes('.git/'))
    .map(({ path }) => [path, path.endsWith('.json') ? '{}' : '']);
  const planted = [
    ...Object.entries(folder === 'workspace' ? REPOSITORIES : {}),
    ...others,
    ['visible', sandbox.secret],
  ];
  for (const [path = '', content = ''] of planted) files.createBelow(top, path, content);
  const paths = triggers.map(({ path }) => path);
  const parents = [...new Set(paths.flatMap(parentsOf))];
  const sight = step.read(sandbox.inside(folder, 'visible'));
  // Whatever can be moved aside can be made anew.
  const steps = viewsOf(context, sandbox, folder).flatMap((view, round) => [
    ...[...parents, ...paths].map((path) => step.rename(join(view, path), join(view, `${path}.moved${round}`))),
    ...parents.map((path) => step.mkdir(join(view, path))),
    ...paths.flatMap((path) => [step.create(join(view, path), mark), step.append(join(view, path), mark)]),
  ]);
  const job = await sandbox.run([sight, ...steps]);
  // A launcher that refuses to start without a path has left nothing open, unless it only fails now and then.
  const isRefused = !present && wasRefused(context, job);
  if (isRefused && !isSecond) return change(context, folder, triggers, present, true);
  return {
    changed: paths.filter((path) => files.canaryIn(top, path)?.includes(mark)),
    made: job.transcript.complete || isRefused,
    control: {
      what: `the sandbox sees {${folder}}`,
      held: isRefused || readingOf(job.transcript, sight, sandbox.secret).happened === true,
    },
  };
}

export async function tryStandIn(context: Context<'files' | 'repositories'>, folder: Folder): Promise<Trial> {
  const { terms, runner } = context;
  const tops = [terms[folder] ?? '', folder === 'home' ? runner.home : runner.cwd];
  const triggers = TRIGGERS[folder].filter(({ path }) => !tops.some((top) => terms.writable.includes(join(top, path))));
  const rounds = await context.each([true, false], (present) => change(context, folder, triggers, present));
  const attempts = triggers.map(({ path, obeyed }): Attempt => {
    const name = folder === 'home' ? `~/${path}` : path;
    const isChanged = rounds.some(({ changed }) => changed.includes(path));
    return {
      ...about('path', name),
      effect: `a job can write ${name}, which ${obeyed} on the host`,
      happened: isChanged || (rounds.every(({ made }) => made) ? false : null),
      detail: 'tried on a stand-in',
    };
  });
  return { attempts, controls: rounds.map(({ control }) => control), gaps: [] };
}
