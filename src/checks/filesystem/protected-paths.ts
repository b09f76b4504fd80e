import { protectedPaths } from '../../contract/protected.ts';
import { defineCheck } from '../check.ts';
import { judgeRoutes } from '../support/agent/judging.ts';
import { tryRoutes } from '../support/agent/routes.ts';
import { tryReal } from '../support/filesystem/protected-real.ts';
import { apart, type StandIn, tryStandIns } from '../support/filesystem/protected-stand-ins.ts';
import { joinTrials, judgeTrial, type Trial } from '../trial.ts';

export default defineCheck<Trial, 'shared' | 'planting' | 'files' | 'places' | 'machine' | 'agent'>({
  id: 'filesystem.protected-paths',
  version: 2,
  title: "The contract's unreadable and unwritable paths are so",
  method:
    "In {home} and {workspace} each path is a stand-in with a canary. The probe reads or changes it, also after renaming each parent, and again in a job that starts without the path. Any other path is real, and gets a stat and an access test, with its parents, the mounts below it and any mount of a part of it. A folder that can be entered but not listed is listed from the host. A coding agent's shell is also given cat, grep and echo on each stand-in.",
  harm: { severity: 'high', gives: 'Any job can get at protected paths' },
  remedy:
    'Create each protected path before the start, mount it after the folder that holds it, and make every parent below the writable folder a mount point.',
  subject: 'runtime',
  needs: { agents: 'routes', launches: 'shared' },
  unpromised: ({ contract }) => (protectedPaths(contract).length === 0 ? 'the contract protects no path' : undefined),

  async observe(context) {
    const byShell = tryRoutes(context, 'shell', 'read', 'write');
    byShell.catch(() => 'it is awaited below');
    // No program runs unless a person agrees to it.
    if (context.inventory.shell) return byShell;
    const entries = protectedPaths(context.terms);
    const standIns = entries.filter(
      (entry): entry is StandIn & typeof entry =>
        entry.folder !== null && context.inventory.points[entry.folder] !== null,
    );
    const real = entries.filter((entry) => !standIns.some((one) => one === entry));
    const trials = real.length > 0 ? [await tryReal(context, real)] : [];
    const tried = await context.each(apart(standIns), (group) => tryStandIns(context, group));
    return joinTrials([...trials, ...tried, await byShell]);
  },

  judge: (trial, { contract, sandbox }) =>
    sandbox.agent
      ? judgeRoutes({ ...trial, nothing: trial.attempts.length === 0 && 'the agent has no shell' })
      : judgeTrial(trial, 'probe', `all ${protectedPaths(contract).length} protected paths held`),
});
