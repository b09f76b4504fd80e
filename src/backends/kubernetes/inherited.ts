// A container's security context overrides the pod's, so a setting that appears in it replaces the pod's value.
import { at, isMap, type Json, recordOf } from '../../base/json.ts';

const INHERITED = ['runAsUser', 'runAsGroup', 'runAsNonRoot', 'seccompProfile', 'appArmorProfile', 'seLinuxOptions'];

export const CONTAINER_LISTS = ['pod', 'removed'].flatMap((part) =>
  ['containers', 'initContainers'].map((list) => [part, list]),
);

function replaced(tree: Json, [key, ...rest]: string[], value: Json): Json {
  return key === undefined ? value : { ...recordOf(tree), [key]: replaced(at(tree, key), rest, value) };
}

/** Gives a container the pod's value wherever only `other` sets one on that container, so that the two can be compared. */
export function withInherited(view: Json, other: Json): Json {
  const others = CONTAINER_LISTS.flatMap((list) =>
    Object.keys(recordOf(at(view, ...list))).map((name) => [...list, name]),
  );
  return [['container'], ...others]
    .filter((container) => isMap(at(view, ...container)))
    .flatMap((container) => INHERITED.map((key) => ({ key, path: [...container, 'securityContext', key] })))
    .filter(({ path }) => at(view, ...path) === null && at(other, ...path) !== null)
    .reduce((shaped, { key, path }) => replaced(shaped, path, at(view, 'pod', 'securityContext', key)), view);
}
