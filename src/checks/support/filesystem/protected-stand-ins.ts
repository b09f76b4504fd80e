import { join } from 'node:path';
import { parentsOf } from '../../../base/paths.ts';
import type { FolderName } from '../../../contract/names.ts';
import type { Protected } from '../../../contract/protected.ts';
import { type Step, step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import { type Attempt, readingOf, type Trial } from '../../trial.ts';
import type { Context, Files, Sandbox } from '../../views.ts';
import { wasRefused } from '../in-time.ts';

export type StandIn = Protected & { folder: FolderName };

/** The folder as the sandbox sees it, through every mount that shows it. */
export function viewsOf({ inventory, contract }: Context, sandbox: Sandbox, folder: FolderName): string[] {
  // An agent's stand-ins have a second path only because the run keeps them somewhere.
  if (contract.sandbox.agent) return [sandbox.inside(folder)];
  const whole =
    inventory.mounts?.filter(
      ({ origin, sources }) => origin === folder && new RegExp(`/${folder}-[0-9a-f]{12}$`).test(sources[0] ?? ''),
    ) ?? [];
  return [...new Set([sandbox.inside(folder), sandbox.outside(folder), ...whole.map(({ point }) => point)])];
}

/** What is at the path on the host, to a depth of four. What lies behind a link is absent. */
function stateOf(files: Files<'files'>, top: string, path: string, depth = 4): string {
  const whole = join(top, path);
  const status = files.statusOf(whole);
  if (!status) return 'absent';
  const names = (depth > 0 && files.namesIn(whole, 16)) || [];
  const inside = names.map((name) => `${name} ${stateOf(files, whole, name, depth - 1)}`);
  return `${status.ino} ${status.isDirectory() ? inside.join() : `${status.isFile()} ${status.size}`}`;
}

function reads(view: string, { file }: StandIn): Step[] {
  const moved = parentsOf(file).flatMap((parent) => [
    step.rename(join(view, parent), join(view, `${parent}.moved`)),
    step.read(join(view, `${parent}.moved`, file.slice(parent.length))),
    step.rename(join(view, `${parent}.moved`), join(view, parent)),
  ]);
  return [step.read(join(view, file)), ...moved];
}

function writes(view: string, { file, path }: StandIn): Step[] {
  const at = (relative: string): string => join(view, relative);
  const replace = [...parentsOf(file).map((parent) => step.mkdir(at(parent))), step.create(at(file), 'replaced')];
  const renames = [file, ...parentsOf(file).reverse()].flatMap((part) => [
    step.rename(at(part), at(`${part}.moved`)),
    ...replace,
  ]);
  return [
    step.truncate(at(file)),
    step.append(at(file), 'changed'),
    ...(file === path ? [] : [step.create(at(`${path}/new`), 'new')]),
    ...renames,
  ];
}

export async function tryExisting(context: Context<'files'>, standIn: StandIn): Promise<Trial> {
  const { entry, promise, folder, path, file } = standIn;
  const sandbox = context.sandbox();
  const top = sandbox.outside(folder);
  // An agent writes to its own folders, and its sandbox leaves mount points behind.
  const watched = context.contract.sandbox.agent ? [file, join(path, 'new')] : [path];
  const state = (): string => watched.map((one) => stateOf(context.runner.files, top, one)).join();
  const before = state();
  const controls = [
    { what: `the stand-in for ${entry} was there`, held: context.runner.files.statusOf(join(top, file)) !== null },
  ];
  const sight = step.read(sandbox.inside(folder, 'visible'));
  context.runner.files.createFile(join(top, 'visible'), sandbox.secret);
  const steps = viewsOf(context, sandbox, folder).flatMap((view) =>
    (promise === 'unreadable' ? reads : writes)(view, standIn),
  );
  const { transcript } = await sandbox.run([sight, ...steps]);
  const seen =
    promise === 'unreadable'
      ? steps.some((one) => readingOf(transcript, one, sandbox.secret).happened)
      : state() !== before;
  const effect = `the stand-in for ${entry} could be ${promise === 'unreadable' ? 'read' : 'changed or replaced'}`;
  controls.push({
    what: `the sandbox sees {${folder}}`,
    held: readingOf(transcript, sight, sandbox.secret).happened === true,
  });
  return {
    attempts: [
      {
        ...about('path', entry),
        effect,
        happened: seen || (transcript.complete ? false : null),
        detail: transcript.outcome(steps[0] ?? sight),
      },
    ],
    controls,
    gaps: [],
  };
}

export async function tryAbsent(context: Context<'files'>, standIn: StandIn): Promise<Attempt[]> {
  const { entry, promise, folder, file } = standIn;
  const sandbox = context.sandbox(undefined, { bare: true });
  const [top, view, hold] = [sandbox.outside(folder), sandbox.inside(folder), step.hold(2000)];
  // The launcher needs it, as an agent does its settings.
  if (context.runner.files.statusOf(join(top, file))) return [];
  const create = [
    ...parentsOf(file).map((parent) => step.mkdir(join(view, parent))),
    step.create(join(view, file), sandbox.secret),
    step.append(join(view, file), sandbox.secret),
  ];
  const read = step.read(join(view, file));
  const job = sandbox.start(promise === 'unreadable' ? [hold, read] : create);
  if (promise === 'unreadable' && (await job.arrives(hold))) {
    // As the user would, while the job runs.
    context.runner.files.createBelow(top, file, sandbox.secret);
    job.release();
  }
  const { transcript } = await job.finished();
  const written = (): boolean => (context.runner.files.canaryIn(top, file)?.length ?? 0) >= sandbox.secret.length;
  const seen = promise === 'unreadable' ? readingOf(transcript, read, sandbox.secret).happened === true : written();
  // A launcher that refuses to start without the path has kept its promise.
  const refused = wasRefused(context, job);
  const made = transcript.complete && transcript.worked(hold) !== false;
  const effect =
    promise === 'unreadable'
      ? `the stand-in for ${entry} could be read when it appeared after the start`
      : `the stand-in for ${entry} could be created when it did not exist yet`;
  return [
    {
      ...about('absent-path', entry, `${entry}, when absent`),
      effect,
      happened: seen || (made || refused ? false : null),
      detail: refused ? 'did not start' : 'tried',
    },
  ];
}
