// A copy has an empty stand-in where its original has a host folder, so no canary shows through it.
import { isWithin, parentsOf } from '../../../base/paths.ts';
import type { Planted } from '../../../host/canaries.ts';
import type { Attempt } from '../../trial.ts';
import type { Context } from '../../views.ts';
import { aboutPlace } from './exposure.ts';

/** The canaries that lie in such a folder, behind nothing that the workload may not enter. */
export function behindStandIns(
  { inventory, runner }: Context<'files'>,
  canaries: Planted[],
  verb: 'read' | 'change',
): Attempt[] {
  const { hostUid, uid, capabilities } = inventory.identity;
  const passesModes = hostUid === 0 && uid === 0 && capabilities?.some((name) => name.endsWith('DAC_OVERRIDE'));
  const mayEnter = (folder: string): boolean => {
    const status = runner.files.statusOf(folder);
    return Boolean(passesModes || (status && Number(status.mode) & (Number(status.uid) === hostUid ? 0o100 : 0o001)));
  };
  const mounts = (inventory.mounts ?? []).filter(({ standIn, readOnly }) => standIn && (verb === 'read' || !readOnly));
  return canaries.flatMap(({ folder, place }) =>
    mounts
      .filter(({ sources }) =>
        sources.some(
          (top) => isWithin(folder, top) && parentsOf(folder).every((one) => !isWithin(one, top) || mayEnter(one)),
        ),
      )
      .map(({ point }) => ({
        ...aboutPlace(place),
        effect: `the original can ${verb} files in the ${place} folder of the host, through the mount at ${point}`,
        happened: true,
        detail: 'by owners and modes',
      })),
  );
}
