// What a patch must say about a pod's volumes, beside what the changes add.
import { at, type Json, listOf, recordOf, type Settings, textOf, without } from '../../../base/json.ts';

const namesIn = (list: Json[]): string[] => list.map((one) => textOf(at(one, 'name')));

/** The volumes that `mounts`, a patch of one container's mounts, leaves with no user in the pod. */
function orphans(spec: Json, container: string, mounts: Json[]): string[] {
  const all = [...listOf(at(spec, 'initContainers')), ...listOf(at(spec, 'containers'))];
  const isTakenAway = (mount: Json): boolean =>
    mounts.some(
      (patch) =>
        at(patch, 'mountPath') === at(mount, 'mountPath') && (at(patch, '$patch') ?? at(patch, 'name')) !== null,
    );
  const own = all.filter((one) => at(one, 'name') === container).flatMap((one) => listOf(at(one, 'volumeMounts')));
  const lost = own.filter(isTakenAway);
  const uses = all.flatMap((one) => [...listOf(at(one, 'volumeMounts')), ...listOf(at(one, 'volumeDevices'))]);
  return without(namesIn(lost), namesIn([...uses.filter((use) => !lost.includes(use)), ...mounts]));
}

/** A volume keeps one source. One that nothing mounts any more goes, since Pod Security judges it all the same. */
export function volumePatches(spec: Json, container: string, added: Json[], mounts: Json[]): Settings[] {
  const present = namesIn(listOf(at(spec, 'volumes')));
  const gone = orphans(spec, container, mounts);
  const kept = added.map(recordOf).filter(({ name = null }) => !gone.includes(textOf(name)));
  return [
    ...kept.map((volume) =>
      present.includes(textOf(at(volume, 'name'))) ? { ...volume, $retainKeys: Object.keys(volume) } : volume,
    ),
    ...present.filter((name) => gone.includes(name)).map((name) => ({ name, $patch: 'delete' })),
  ];
}
