// Makes a change from edits of the settings, in the notation of the sandbox in hand.
import type { Edits, Written } from '../settings/edits.ts';
import { type Model, UNSAID } from '../settings/model.ts';
import type { Change, Remedy, Situation } from './types.ts';

export const settingsOf = ({ notation }: Situation): Model => notation?.settings ?? UNSAID;

export const canWrite = ({ notation }: Situation, name: keyof Edits): boolean => notation?.writers[name] !== undefined;

/** None if the sandbox is so already, or if one of the edits cannot be written for it. */
export function change(
  situation: Situation,
  name: string,
  edits: Partial<Edits>,
  rest: Partial<Change> = {},
): Change[] {
  const names = Object.keys(edits) as (keyof Edits)[];
  if (!names.every((one) => canWrite(situation, one))) return [];
  const written = names.flatMap((one) => situation.notation?.writers[one]?.(edits[one] as never) ?? []);
  if (written.length === 0) return [];
  const joined = <Key extends 'adds' | 'removes' | 'files'>(key: Key): Written[Key] =>
    written.flatMap((one): string[] => one[key] ?? []) as Written[Key];
  const { front, launchesAs }: Partial<Written> = Object.assign({}, ...written);
  const [adds, removes, files] = [joined('adds'), joined('removes'), joined('files')];
  return [{ name, pieces: written.map(({ piece }) => piece), adds, removes, files, front, launchesAs, ...rest }];
}

/** The edits as one change, wherever `applies` holds. */
export const making =
  (
    name: string,
    edits: Partial<Edits>,
    applies: (settings: Model, situation: Situation) => boolean = () => true,
  ): Remedy =>
  (situation) =>
    applies(settingsOf(situation), situation) ? change(situation, name, edits) : [];

export const all =
  (...remedies: Remedy[]): Remedy =>
  (situation, findings) => {
    const changes = remedies.flatMap((remedy) => remedy(situation, findings));
    return changes.filter(({ name }, index) => changes.findIndex((other) => other.name === name) === index);
  };

export const when =
  (applies: (situation: Situation) => boolean | undefined, remedy: Remedy): Remedy =>
  (situation, findings) =>
    applies(situation) ? remedy(situation, findings) : [];
