// Makes a change from flags, in the notation of the line in hand.
import { type EngineFlag, flagWords } from '../../backends/engine/command-line.ts';
import { redactWords } from '../../base/secrets/redact.ts';
import { joinWords } from '../../base/words.ts';
import { settingLines } from '../settings.ts';
import type { Change, Remedy, Situation } from '../types.ts';
import { composeKey, composeSettings } from './compose-keys.ts';
import { type ContainerEdit, lineOf, pointOf, slotOf } from './slots.ts';

export type ContainerChange = Change<ContainerEdit>;
export type ContainerRemedy = Remedy<ContainerEdit>;

/** What is safe to show depends on whose options they are. */
const redacted = (words: string[]): string => joinWords(redactWords(['docker', 'run', ...words]).slice(2));

/** Null if the command does not have it. A variable's value is left out. */
function asTyped(one: EngineFlag, words: string[]): string | null {
  const [long = ''] = flagWords([one]);
  const at = words.findIndex((word, index) => word === one.value && /^-[^=]*$/.test(words[index - 1] ?? ''));
  const typed = at > 0 ? words.slice(at - 1, at + 1) : words.filter((word) => word === long).slice(0, 1);
  if (typed.length === 0) return null;
  return one.name === 'env' ? `--${slotOf(one)}` : redacted(typed);
}

function shown(one: EngineFlag, { command }: Situation, isCompose: boolean): string {
  const typed = asTyped(one, command);
  if (typed) return typed;
  if (one.name === 'env') return `--${slotOf(one)}`;
  return isCompose ? `${composeKey(one.name)}: ${one.value ?? true}` : redacted(flagWords([one]));
}

/** None if the line has all of it already. */
export function change(
  situation: Situation,
  name: string,
  edit: ContainerEdit,
  rest: Partial<ContainerChange> = {},
): ContainerChange[] {
  const line = lineOf(situation);
  if (!line) return [];
  const isSame = (a: EngineFlag, b: EngineFlag): boolean => a.name === b.name && a.value === b.value;
  const { set = [], unset = [] } = edit;
  const slots = [...unset, ...set.map(slotOf)];
  const gone = line.flags.filter((one) => slots.includes(slotOf(one)) && !set.some((other) => isSame(one, other)));
  const added = set.filter((one) => !line.flags.some((other) => isSame(one, other)));
  if (gone.length + added.length === 0 && !edit.front) return [];
  const adds = line.isCompose
    ? settingLines(composeSettings(added))
    : flagWords(added).map((word) => joinWords([word]));
  const unmounts = gone.flatMap((one) => (unset.includes(slotOf(one)) && pointOf(one)) || [])[0];
  return [{ name, edit, adds, unmounts, removes: gone.map((one) => shown(one, situation, line.isCompose)), ...rest }];
}

export const flagsOf = (situation: Situation): EngineFlag[] => lineOf(situation)?.flags ?? [];

/** Takes out each flag that `picks` chooses, as a change of its own. */
export const dropping =
  (picks: (one: EngineFlag) => boolean): ContainerRemedy =>
  (situation) =>
    flagsOf(situation)
      .filter(picks)
      .flatMap((one) => change(situation, `drop ${slotOf(one)}`, { unset: [slotOf(one)] }));
