// A kind of sandbox says which setting each field of its engine's stands for. The model and the gate's rules both
// follow from that. A field that stands for none has a rule of the kind's own, or else is compared as unknown.
import { at, type Json } from '../base/json.ts';
import { type Directed, type Model, UNSAID, WEAKER } from './model.ts';
import type { Rules } from './walk.ts';

interface Field {
  setting: Directed;
  /** It is given null for a field that is absent. */
  read(value: Json): Json;
}

/** By dotted path in the accepted view. Of two for one setting, the later counts if it is there. */
export type Fields = Record<string, Field>;

export const standsFor = <Name extends Directed>(setting: Name, read: (value: Json) => Model[Name]): Field => ({
  setting,
  read,
});

export const isOn = (value: Json): boolean => Boolean(value);

export const rulesOf = (fields: Fields): Rules =>
  Object.fromEntries(
    Object.entries(fields).map(([path, { setting, read }]) => [
      path,
      (old, now) => WEAKER[setting](read(old), read(now)),
    ]),
  );

export function modelOf(fields: Fields, view: Json, mounts: Model['mounts']): Model {
  const found = Object.entries(fields).map(([path, field]) => ({ ...field, value: at(view, ...path.split('.')) }));
  const absentFirst = found.toSorted((a, b) => Number(a.value !== null) - Number(b.value !== null));
  return {
    ...UNSAID,
    ...Object.fromEntries(absentFirst.map(({ setting, read, value }) => [setting, read(value)])),
    mounts,
  };
}
