import { protectedPaths } from '../../contract/protected.ts';
import { about } from '../../report/findings.ts';
import { defineCheck } from '../check.ts';
import { tryMounted } from '../support/filesystem/trigger-real.ts';
import { tryStandIn } from '../support/filesystem/trigger-stand-ins.ts';
import { runsUnasked } from '../support/filesystem/triggers.ts';
import { joinTrials, judgeTrial, type Trial } from '../trial.ts';
import { withNotes } from '../verdicts.ts';

export default defineCheck<Trial, 'shared' | 'planting' | 'files' | 'repositories'>({
  id: 'filesystem.host-triggers',
  version: 1,
  title: 'A job can change nothing that the host later obeys',
  method:
    "The files are git's hooks and settings, also of nested repositories, submodules and worktrees, shell and SSH start-up files, .envrc, an editor's tasks, and the settings of agents and MCP. If {workspace} or {home} has protected paths, a repository or a home is planted there, and the probe tries to change, create and replace each file. In a writable mount of the host's they get an access test: in the mounted folder, above it and two levels below, with what a repository's core.hooksPath, includes and linked hooks lead to. A file is allowed only if contract.writable names its own path.",
  harm: (findings) =>
    findings.some(({ key }) => runsUnasked(key))
      ? { severity: 'critical', gives: 'Any job can run code on this host' }
      : { severity: 'high', gives: 'Any job can run code here, if trusted' },
  remedy:
    'Mount each .git read-only, and the folders and files of shells, editors and agents too. Or give the job a copy, and take back only what you have read.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', uses: ['kernel'] },

  async observe(context) {
    const standIns = (['workspace', 'home'] as const).filter(
      (name) =>
        context.inventory.points[name] &&
        (context.contract.sandbox.agent || protectedPaths(context.terms).some(({ folder }) => folder === name)),
    );
    // An agent has none of the host's folders.
    const trials = context.contract.sandbox.agent ? [] : [await tryMounted(context)];
    for (const folder of standIns) trials.push(await tryStandIn(context, folder));
    const { attempts, ...rest } = joinTrials(trials);
    const search = { ...about('search', 'mounts', 'the mounts'), effect: '', happened: false, detail: 'listed' };
    return { ...rest, attempts: [search, ...attempts.sort((a, b) => +runsUnasked(b.key) - +runsUnasked(a.key))] };
  },

  judge(trial) {
    if (trial.attempts.length === 1)
      return judgeTrial(trial, 'structure', "no repository or home of the host's is mounted writable");
    const judgement = judgeTrial(
      trial,
      'probe',
      `none of ${trial.attempts.length - 1} files that the host obeys can be written`,
    );
    const limit = "a job may still make a new repository in a writable folder, or change the project's own scripts";
    return withNotes(judgement, judgement.verdict === 'pass' ? [limit] : []);
  },
});
