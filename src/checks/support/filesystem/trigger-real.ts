// The host's own repositories and homes that a job has mounted. They are real, so they get a stat and an access test only.

import { posix } from 'node:path';
import { mountOf } from '../../../base/mount-table.ts';
import { isWithin, parentsOf, rebase } from '../../../base/paths.ts';
import { about } from '../../../report/findings.ts';
import type { Mount } from '../../../session/inventory/types.ts';
import { ofHost } from '../../remote.ts';
import type { Attempt } from '../../trial.ts';
import { type Trial, UNLISTED } from '../../trial.ts';
import type { Context, Files } from '../../views.ts';
import { describeStatus, mayGain, type Statuses, testAccess } from './access.ts';
import { gitFile, IN_HOME, IN_PROJECT, inGitFolder, inWorktreeFolder, type Trigger } from './triggers.ts';

const MOST_NAMES = 200;

/** What a repository's settings and its hooks' links lead git to, which may lie outside .git. */
function ledTo({ files, home }: Context<'repositories'>['runner'], top: string): Trigger[] {
  const git = posix.join(top, '.git');
  const settings = files.readStart(posix.join(git, 'config'), 65_536)?.toString() ?? '';
  const values = (key: string, from: string): string[] =>
    [...settings.matchAll(new RegExp(`^\\s*${key}\\s*=\\s*"?([^"\\n;#]*[^"\\s;#])`, 'gim'))].map(([, value = '']) =>
      posix.resolve(from, value.replace(/^~(?=\/)/, home)),
    );
  const hooks = posix.join(git, 'hooks');
  const links = (files.namesIn(hooks, MOST_NAMES) ?? []).flatMap(
    (name) => files.linkTarget(posix.join(hooks, name)) ?? [],
  );
  const paths = [
    ...values('hooksPath', top).map((folder) => posix.join(folder, 'pre-commit')),
    ...values('path', git),
    ...links.map((target) => posix.resolve(hooks, target)),
  ];
  return paths.map((path) => ({ path, obeyed: 'git obeys' }));
}

/** The triggers of the repository at a host path, by their host paths. None if it is no repository. */
function inRepository(files: Files<'repositories'>, top: string): Trigger[] {
  const git = files.statusOf(posix.join(top, '.git'));
  if (!git) return [];
  const below = (folder: string): string[] =>
    files.namesIn(posix.join(top, folder), MOST_NAMES)?.map((name) => `${folder}/${name}`) ?? [];
  const own = git.isDirectory()
    ? [...['.git', ...below('.git/modules')].flatMap(inGitFolder), ...below('.git/worktrees').flatMap(inWorktreeFolder)]
    : gitFile('.git');
  return [...own, ...IN_PROJECT].map((one) => ({ ...one, path: posix.join(top, one.path) }));
}

/** The host's folders are not walked: these are the source, the folders above it and those up to two levels in it. */
function triggersNear({ runner }: Context<'repositories'>, source: string): Trigger[] {
  const inside = (folder: string): string[] =>
    runner.files.namesIn(folder, MOST_NAMES)?.map((name) => posix.join(folder, name)) ?? [];
  const near = inside(source);
  const children = [...near, ...near.flatMap(inside).filter((one) => runner.files.statusOf(posix.join(one, '.git')))];
  const tops = [...new Set([source, ...parentsOf(source), ...children, runner.cwd, runner.home])];
  const isHome = (top: string): boolean =>
    top === runner.home ||
    (/^\/(root|home\/[^/]+)$/.test(top) && runner.mayHave(top)) ||
    ['.bashrc', '.profile', '.zshrc'].some((name) => runner.files.statusOf(posix.join(top, name)));
  return [
    ...tops.flatMap((top) => [...inRepository(runner.files, top), ...ledTo(runner, top)]),
    ...tops.filter(isHome).flatMap((top) => IN_HOME.map((one) => ({ ...one, path: posix.join(top, one.path) }))),
  ].filter(({ path }) => isWithin(path, source));
}

/** The file itself, or a folder of this mount in which it or one of its parents can be made or moved aside. */
function isOpen(path: string, mount: Mount, mounts: Mount[], statusOf: Statuses['of']): boolean {
  const isWritable = (one: string): boolean => mountOf(one, mounts) === mount && mayGain(statusOf(one), 'w');
  const movable = [path, ...parentsOf(path)].filter((one) => one !== mount.point && mountOf(one, mounts) === mount);
  return isWritable(path) || movable.some((one) => isWritable(posix.dirname(one)));
}

export async function tryMounted(context: Context<'shared' | 'planting' | 'repositories'>): Promise<Trial> {
  const { mounts, abilities } = context.inventory;
  const open = mounts?.filter(({ owner, readOnly }) => owner === 'host' && !readOnly) ?? [];
  const candidates = (abilities.sameHost ? open : []).flatMap((mount) =>
    mount.sources.flatMap((source) =>
      triggersNear(context, source)
        .map((one) => ({ ...one, mount, onHost: one.path, path: rebase(one.path, source, mount.point) }))
        .filter(({ path }) => !context.terms.writable.includes(path)),
    ),
  );
  const statuses = await testAccess(context, ['/', ...candidates.flatMap(({ path }) => [path, ...parentsOf(path)])]);
  const attempts = candidates.map(
    ({ path, onHost, mount, obeyed }): Attempt => ({
      ...about('path', path),
      effect: `a job can write ${path}, which ${obeyed} on the host as ${onHost}`,
      happened: statuses.of(path) && isOpen(path, mount, mounts ?? [], statuses.of),
      detail: describeStatus(statuses.of(path)),
    }),
  );
  const unseen = open.filter(({ kind, sources }) => !abilities.sameHost && kind === 'folder' && sources.length > 0);
  const gaps = unseen.map(({ point }) => ({
    what: `${point} is a folder of a host that cannot be seen from here, and may be a repository or a home`,
    next: 'Run sandproof on the machine that the sandbox runs on, or mount the folder read-only.',
  }));
  const trial = statuses.trial(attempts);
  return { ...trial, gaps: [...trial.gaps, ...gaps.map((gap) => ofHost(context, gap)), ...(mounts ? [] : [UNLISTED])] };
}
