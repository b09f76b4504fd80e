// Building blocks of the schemas of files that people write.
import { type Static, type TSchema, type TUnsafe, Type } from 'typebox';
import { described, either, mapOf } from '../base/schema.ts';

/** A map with these keys and no others. Each may be left out or left empty. */
export function section<Keys extends Record<string, TSchema>>(
  description: string,
  keys: Keys,
): TUnsafe<{ [Key in keyof Keys]?: Static<Keys[Key]> | null }> {
  const properties = Object.fromEntries(Object.entries(keys).map(([key, form]) => [key, either(form, Type.Null())]));
  return Type.Unsafe({ description, type: 'object', properties, additionalProperties: false });
}

const scalar = either(Type.String(), Type.Number());
const word = either(scalar, Type.Boolean());

export const text = (description: string, example: string) => described(Type.String(), description, example);

/** Text, or a number with or without a unit. */
export const amount = (description: string, example: string | number) => described(scalar, description, example);

export const flag = (description: string) => described(either(Type.Boolean(), Type.String()), description, true);

export const choice = <const Name extends string>(description: string, names: Name[]) =>
  described(Type.Unsafe<Name>({ type: 'string', enum: [...names, null] }), description, names[0]);

/** A single entry needs no brackets. */
export const list = (description: string, example: string) =>
  described(either(Type.Array(Type.String({ examples: [example] })), Type.String()), description, [example]);

export const command = (description: string, example: string) =>
  described(either(Type.String(), Type.Array(word)), description, example);

export function hook(description: string, example: string) {
  const longForm = section(description, {
    command: command('The command, as one line or a list of words.', example),
    module: text("A JavaScript module, relative to the contract's folder.", './supervisor.mjs'),
    function: text('The function that the module exports. Default: its default export.', 'run'),
    timeout: amount('How long the hook may take, before it is killed with what it started. Default: 10s.', '10s'),
  });
  return either(longForm, command(description, example));
}

/** Commands under names of the user's choice. */
export const commands = (description: string, example: Record<string, string>) =>
  described(mapOf(either(command('The command.', Object.values(example)[0] ?? ''), Type.Null())), description, example);
