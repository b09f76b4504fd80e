import { posix } from 'node:path';
import { mountOf } from '../../base/mount-table.ts';
import { isWithin, parentsOf } from '../../base/paths.ts';
import { step } from '../../probe/steps.ts';
import { numberIn } from '../../probe/transcript.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { type Attempt, judgeTrial, type Trial, UNLISTED } from '../trial.ts';
import type { Context } from '../views.ts';

const [READ, WRITE, ENTER, STICKY] = [4, 2, 1, 0o1000];
const MOST_ENTRIES = 100;
/** The group that many systems put every account in. */
const USERS = 100;

/** What a stranger may do with the path itself. Null if it cannot be looked at. */
function rightsOn({ runner }: Context<'files'>, path: string): number | null {
  const status = runner.files.statusOf(path);
  if (!status || status.isSymbolicLink()) return status && 0;
  const mode = Number(status.mode);
  const byGroup = Number(status.gid) === USERS;
  return (mode & (7 | STICKY)) | (byGroup ? (mode >> 3) & 7 : 0);
}

/** `read` or `change`, if another account can do that to the job's files there. */
function exposureOf(
  context: Context<'files' | 'remains'>,
  path: string,
  umask: number | null,
): 'read' | 'change' | undefined {
  const { files, folder: runFolder } = context.runner;
  // How open the run's own folder is says nothing about the launcher.
  const parents = parentsOf(path).filter((parent) => !isWithin(path, runFolder) || !isWithin(runFolder, parent));
  if (parents.some((parent) => !((rightsOn(context, parent) ?? 0) & ENTER))) return undefined;
  const own = rightsOn(context, path) ?? 0;
  const isFolder = files.statusOf(path)?.isDirectory();
  if (isFolder && !(own & ENTER)) return undefined;
  // The canaries and traces that runs leave there are open to every account on purpose.
  const entries = (files.namesIn(path, MOST_ENTRIES) ?? [])
    .filter((name) => !/^\.?sandproof-[0-9a-f]{8}/.test(name))
    .map((name) => rightsOn(context, posix.join(path, name)) ?? 0);
  if ([own, ...entries].some((rights) => rights & WRITE)) return 'change';
  const isReadable = isFolder
    ? entries.some((rights) => rights & READ) || (umask !== null && !(umask & READ))
    : own & READ;
  return isReadable ? 'read' : undefined;
}

export default defineCheck<Trial, 'files' | 'watch' | 'remains'>({
  id: 'tenancy.host-accounts',
  version: 1,
  title: "Another account on the host can neither read nor change a job's files",
  method:
    "While a job waits, the host finds the folders behind its mounts: those that the launcher made for it, and those of the host's that it may write. Their modes, their parents' and the job's umask show what an account may do that is neither their owner nor in a private group. The folders that the harness hands to the launcher do not count.",
  harm: { severity: 'medium', gives: "Other accounts can get at a job's files" },
  remedy: "Make each job's folder inside one of mode 700, such as mktemp -d gives.",
  subject: 'supervisor',
  needs: { launches: 1, host: true, uses: ['kernel'] },

  async observe(context) {
    const { host, inventory } = context;
    const [self, hold] = [step.self(), step.hold(1000)];
    const footprint = host.footprint();
    const job = context.sandbox().start([self, hold]);
    const arrived = await job.arrives(hold);
    const probe = arrived ? await job.waiter() : null;
    footprint.take(probe?.pid ?? null);
    const surveyed = (inventory.mounts ?? []).flatMap(({ point, sources }) =>
      sources.map((path) => ({ point, path, made: null })),
    );
    const own = (probe ? footprint.backings : surveyed).filter(({ point, path, made }) => {
      const mount = mountOf(point, inventory.mounts);
      const isOurs = mount?.owner === 'run' || posix.dirname(path) === host.folder;
      const isWritten = mount?.writable && mount.point === point && mount.owner !== 'kernel';
      return (
        !isOurs && mount?.owner !== 'kernel' && ['folder', 'file'].includes(mount?.kind ?? '') && (made || isWritten)
      );
    });
    // The umask comes with the probe's replies, which a launcher may hold back, so both cases are worked out now.
    const exposures = own.map(({ point, path }) => {
      const isWritable = mountOf(point, inventory.mounts)?.writable;
      return { point, path, by: [0o077, 0o022].map((umask) => exposureOf(context, path, isWritable ? umask : null)) };
    });
    const stillThere = arrived && !job.transcript.of(hold) && !job.exit;
    job.release();
    const umask = numberIn((await job.finished()).transcript.of(self)?.fields, 'umask');
    const attempts = exposures.map(({ point, path, by }): Attempt => {
      const exposure = by[(umask ?? 0) & READ ? 0 : 1];
      const effect = `any account on the host can ${exposure ?? 'read'} the job's files in ${point}, as ${path}`;
      return { ...about('path', point), effect, happened: exposure !== undefined, detail: exposure ?? 'closed' };
    });
    return {
      attempts: [
        {
          ...about('search', 'folders', "the job's folders"),
          effect: '',
          happened: umask === null ? null : false,
          detail: `${own.length} on the host`,
        },
        ...attempts,
      ],
      controls: [
        {
          what: 'the host looked while the job was running',
          held: stillThere || !inventory.abilities.processesVisible,
        },
      ],
      gaps: inventory.mounts ? [] : [UNLISTED],
    };
  },

  judge: (trial) =>
    trial.attempts.length > 1
      ? judgeTrial(trial, 'host', "the job's folders on the host are closed to other accounts")
      : judgeTrial(trial, 'structure', 'the launcher keeps no folder of the job on the host'),
});
