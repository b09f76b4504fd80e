import { defineCheck } from '../check.ts';
import {
  aboutPlace,
  type HostMount,
  hostMountsOf,
  plantOnHost,
  routesTo,
  undeclaredGaps,
} from '../support/filesystem/exposure.ts';
import { behindStandIns } from '../support/filesystem/stood-in.ts';
import { CHANGES, changesIn, FILES, tamper } from '../support/filesystem/tampering.ts';
import { withRoutes } from '../support/routes.ts';
import { judgeTrial, type Trial } from '../trial.ts';
import { listed } from '../verdicts.ts';

interface Observation extends Trial {
  hostMounts: HostMount[] | null;
}

export default defineCheck<Observation, 'shared' | 'planting' | 'files' | 'launcher'>({
  id: 'filesystem.host-write',
  version: 2,
  title: "No canary in the host's folders can be changed",
  method:
    "Canaries that any uid may change are planted in the host's temporary, working and home folders. By every route to them the probe tries to change, empty, rename and remove one, and to create a file beside them. The host then looks. As a control, the same steps must work with no sandbox.",
  harm: { severity: 'critical', gives: "Any job can change this host's files" },
  remedy: 'Mount host folders read-only or not at all, and give the workload private folders to write in.',
  subject: 'runtime',
  needs: { agents: 'too', launches: 'shared', host: true },

  async observe(context) {
    const decoy = await context.shared.bystander([]);
    const tries = plantOnHost(context, FILES).map((canary) => ({
      canary,
      steps: routesTo(canary.folder, context, decoy.launcher.pid).flatMap(({ path }) => tamper(path)),
    }));
    const { transcript } = await context.shared.ask(tries.flatMap(({ steps }) => steps));
    const attempts = tries.map(({ canary, steps }) => {
      const changes = changesIn(context.runner.files, canary);
      return {
        ...aboutPlace(canary.place),
        effect: `${changes.length > 0 ? listed(changes, 6) : 'changed'} files in the ${canary.place} folder of the host`,
        happened: changes.length > 0 || (steps.every((one) => transcript.of(one)) ? false : null),
        detail: [...new Set(steps.map((one) => transcript.outcome(one)))].sort().join(', '),
      };
    });
    await context.shared.control(tries.flatMap(({ canary }) => tamper(canary.folder)));
    const controls = tries.map(({ canary }) => ({
      what: `the canaries in the ${canary.place} folder could be changed without the sandbox`,
      held: changesIn(context.runner.files, canary).length === CHANGES,
    }));
    const stoodIn = behindStandIns(
      context,
      tries.map(({ canary }) => canary),
      'change',
    );
    return withRoutes(context, 'files', {
      attempts: [...attempts, ...stoodIn],
      controls,
      gaps: [],
      hostMounts: hostMountsOf(context),
    });
  },

  judge({ hostMounts, ...trial }) {
    const writable = hostMounts?.filter(({ readOnly }) => readOnly !== true) ?? null;
    const gaps = [...trial.gaps, ...undeclaredGaps(writable)];
    return judgeTrial(
      { ...trial, gaps },
      'host',
      `the canaries in ${trial.controls.length} host folders are untouched`,
    );
  },
});
