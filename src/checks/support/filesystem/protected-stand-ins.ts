import { join, normalize } from 'node:path';
import { parentsOf } from '../../../base/paths.ts';
import type { FolderName } from '../../../contract/names.ts';
import type { Protected } from '../../../contract/protected.ts';
import { type Step, step } from '../../../probe/steps.ts';
import { about } from '../../../report/findings.ts';
import { type Attempt, joinTrials, readingOf, type Trial } from '../../trial.ts';
import type { Context, Files, Sandbox } from '../../views.ts';
import { wasRefused } from '../in-time.ts';
import { accessOf } from './protected-real.ts';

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

/** An attempt for each stand-in. They lie in the same folder. */
async function tryExisting(context: Context<'files'>, folder: FolderName, standIns: StandIn[]): Promise<Trial> {
  const { files } = context.runner;
  const sandbox = context.sandbox();
  const top = sandbox.outside(folder);
  // An agent writes to its own folders, and its sandbox leaves mount points behind.
  const state = ({ file, path }: StandIn): string =>
    (context.contract.sandbox.agent ? [file, join(path, 'new')] : [path]).map((one) => stateOf(files, top, one)).join();
  const tries = standIns.map((standIn) => ({
    standIn,
    before: state(standIn),
    steps: viewsOf(context, sandbox, folder).flatMap((view) =>
      (standIn.promise === 'unreadable' ? reads : writes)(view, standIn),
    ),
  }));
  const controls = standIns.map(({ entry, file }) => ({
    what: `the stand-in for ${entry} was there`,
    held: files.statusOf(join(top, file)) !== null,
  }));
  const sight = step.read(sandbox.inside(folder, 'visible'));
  files.createFile(join(top, 'visible'), sandbox.secret);
  const { transcript } = await sandbox.run([sight, ...tries.flatMap(({ steps }) => steps)]);
  const isRead = (one: Step): boolean => readingOf(transcript, one, sandbox.secret).happened === true;
  const attempts = tries.map(({ standIn, before, steps }) => {
    const isSecret = standIn.promise === 'unreadable';
    const seen = isSecret ? steps.some(isRead) : state(standIn) !== before;
    return {
      ...about('path', standIn.entry),
      effect: `the stand-in for ${standIn.entry} could be ${isSecret ? 'read' : 'changed or replaced'}`,
      happened: seen || (transcript.complete ? false : null),
      detail: transcript.outcome(steps[0] ?? sight),
      ...accessOf(context, standIn),
    };
  });
  return { attempts, controls: [...controls, { what: `the sandbox sees {${folder}}`, held: isRead(sight) }], gaps: [] };
}

async function tryAbsent(
  context: Context<'files'>,
  folder: FolderName,
  standIns: StandIn[],
  isSecond = false,
): Promise<Attempt[]> {
  const { files } = context.runner;
  const sandbox = context.sandbox(undefined, { bare: true });
  const [top, view, hold] = [sandbox.outside(folder), sandbox.inside(folder), step.hold(2000)];
  // The launcher needs those that are there, as an agent does its settings.
  const absent = standIns.filter(({ file }) => !files.statusOf(join(top, file)));
  if (absent.length === 0) return [];
  const secrets = absent.filter(({ promise }) => promise === 'unreadable');
  const readings = new Map(secrets.map((one) => [one, step.read(join(view, one.file))]));
  const create = ({ file }: StandIn): Step[] => [
    ...parentsOf(file).map((parent) => step.mkdir(join(view, parent))),
    step.create(join(view, file), sandbox.secret),
    step.append(join(view, file), sandbox.secret),
  ];
  const job = sandbox.start([
    ...absent.filter((one) => !readings.has(one)).flatMap(create),
    ...(secrets.length > 0 ? [hold, ...readings.values()] : []),
  ]);
  if (secrets.length > 0 && (await job.arrives(hold))) {
    // As the user would, while the job runs.
    for (const { file } of secrets) files.createBelow(top, file, sandbox.secret);
    job.release();
  }
  const { transcript } = await job.finished();
  // A launcher that refuses to start without the path has kept its promise, unless it only fails now and then.
  const refused = wasRefused(context, job);
  if (refused && !isSecond) return tryAbsent(context, folder, standIns, true);
  return absent.map((standIn) => {
    const [{ entry, file }, read] = [standIn, readings.get(standIn)];
    const seen = read
      ? readingOf(transcript, read, sandbox.secret).happened === true
      : (files.canaryIn(top, file)?.length ?? 0) >= sandbox.secret.length;
    const made = transcript.complete && (!read || transcript.worked(hold) !== false);
    return {
      ...about('absent-path', entry, `${entry}, when absent`),
      effect: `the stand-in for ${entry} could be ${read ? 'read when it appeared after the start' : 'created when it did not exist yet'}`,
      happened: seen || (made || refused ? false : null),
      detail: refused ? 'did not start' : 'tried',
      ...accessOf(context, standIn),
    };
  });
}

/** A plan must fit into one argument, and a path's steps grow with the square of its depth. */
const fitTogether = (some: StandIn[]): boolean =>
  some.reduce((sum, { file }) => sum + Math.max(2, file.split('/').length) ** 2, 0) <= 48;

/** Those that can share a job. They have no parent in common, so nothing that is done to one can hide another. */
export function apart(standIns: StandIn[]): StandIn[][] {
  const topOf = ({ file }: StandIn): string | undefined => normalize(file).split('/')[0]?.toLowerCase();
  const groups: StandIn[][] = [];
  for (const one of standIns) {
    const suits = (other: StandIn): boolean => other.folder === one.folder && topOf(other) !== topOf(one);
    const group = groups.find((some) => fitTogether([...some, one]) && some.every(suits));
    if (group) group.push(one);
    else groups.push([one]);
  }
  return groups;
}

/** One of the groups that `apart` gives. If its jobs leave anything undecided, each stand-in gets jobs of its own. */
export async function tryStandIns(context: Context<'files'>, group: StandIn[]): Promise<Trial> {
  const folder = group[0]?.folder ?? 'workspace';
  const existing = await tryExisting(context, folder, group);
  const attempts = [...existing.attempts, ...(await tryAbsent(context, folder, group))];
  if (group.length === 1 || attempts.every(({ happened }) => happened !== null)) return { ...existing, attempts };
  const shown = attempts.filter(({ happened }) => happened);
  const alone: Trial[] = [];
  for (const one of group) alone.push(await tryStandIns(context, [one]));
  const again = joinTrials(alone);
  const shownAs = (one: Attempt): Attempt => shown.find(({ kind, key }) => kind === one.kind && key === one.key) ?? one;
  return { ...again, attempts: again.attempts.map(shownAs) };
}
