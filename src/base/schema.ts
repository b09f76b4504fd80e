// Building blocks of every schema. Alternatives are merged into one node with a list of types, not `anyOf`, so that the
// validator reports one error for each mistake. Only the build loads this file: the product has the compiled validators.
import { type Static, type TObject, type TProperties, type TSchema, type TUnsafe, Type } from 'typebox';
import type { Json, Settings } from './json.ts';
import type { Published, SchemaNode } from './schema-node.ts';

export const string = Type.String();
export const strings = Type.Array(string);
export const number = Type.Number();
export const count = Type.Integer({ minimum: 0 });
export const boolean = Type.Boolean();
export const anything = Type.Unsafe<Json>({});
export const settings = Type.Unsafe<Settings>({ type: 'object' });

// The title completes "must be".
export const digest = Type.String({
  title: 'sha256: and 64 hex digits, as in the report',
  pattern: '^sha256:[0-9a-f]{64}$',
});

export const instant = Type.String({
  title: 'a time in UTC, like 2026-01-02T03:04:05Z',
  pattern: '^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])T([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?Z$',
});

/** A record allows further keys, so that a field may be added without a new version. */
export const { Object: record, Array: listOf, Optional: optional, Literal: literal } = Type;

export const closed = <Keys extends TProperties>(keys: Keys): TObject<Keys> =>
  record(keys, { additionalProperties: false });

/** A value that may take any of several forms, each of another JSON type. */
export function either<Forms extends TSchema[]>(...forms: Forms): TUnsafe<Static<Forms[number]>> {
  return Type.Unsafe(Object.assign({}, ...forms, { type: forms.flatMap((form) => (form as SchemaNode).type ?? []) }));
}

export const orNull = <Form extends TSchema>(form: Form): TUnsafe<Static<Form> | null> => either(form, Type.Null());

export const among = <const Name extends string | null>(names: readonly Name[]): TUnsafe<Name> =>
  Type.Unsafe({ enum: names });

export const mapOf = <Form extends TSchema>(form: Form): TUnsafe<Record<string, Static<Form>>> =>
  Type.Unsafe({ type: 'object', additionalProperties: form });

export const each = <const Key extends string, Form extends TSchema>(
  keys: readonly Key[],
  form: Form,
): Record<Key, Form> => Object.fromEntries(keys.map((key) => [key, form])) as Record<Key, Form>;

export const described = <Form extends TSchema>(
  form: Form,
  description: string,
  ...examples: unknown[]
): TUnsafe<Static<Form>> => Type.Unsafe({ ...form, description, ...(examples.length > 0 && { examples }) });

/** With a title, it is a whole document. Without one, `part` takes it into another schema. */
export function publish<Root extends TSchema>(root: Root, title?: string, rest: object = {}): Published<Static<Root>> {
  const heading = title && { $schema: 'http://json-schema.org/draft-07/schema#', title: `sandproof ${title}` };
  return JSON.parse(JSON.stringify({ ...heading, ...rest, ...root, ...rest }));
}

export const part = <Value>(schema: Published<Value>): TUnsafe<Value> => Type.Unsafe(schema);
