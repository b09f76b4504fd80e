// Building blocks of the schemas of stored files.

export type Schema = Record<string, unknown>;

/** A schema for every key of a type, so that a new field cannot be forgotten. */
export type Fields<Shape> = Record<keyof Shape, Schema>;

export const DRAFT = 'http://json-schema.org/draft-07/schema#';

export const string: Schema = { type: 'string' };
export const number: Schema = { type: 'number' };
export const count: Schema = { type: 'integer', minimum: 0 };
export const boolean: Schema = { type: 'boolean' };
export const anything: Schema = {};
export const anyMap: Schema = { type: 'object' };
export const digest: Schema = { type: 'string', pattern: '^sha256:[0-9a-f]{64}$' };
export const instant: Schema = {
  type: 'string',
  pattern: '^\\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\\d|3[01])T([01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d(\\.\\d{1,9})?Z$',
};

export const among = (values: readonly (string | null)[]): Schema => ({ enum: values });
export const orNull = (schema: Schema): Schema => ({ ...schema, type: [schema.type, 'null'] });
export const listOf = (items: Schema): Schema => ({ type: 'array', items });
export const mapOf = (values: Schema): Schema => ({ type: 'object', additionalProperties: values });
export const strings = listOf(string);

/** Further keys are allowed: a field may be added without a new version. */
export function record<Shape>(properties: Fields<Shape>, optional: NoInfer<keyof Shape>[] = []): Schema {
  const required = Object.keys(properties).filter((key) => !optional.includes(key as keyof Shape));
  return { type: 'object', properties, required };
}

export const each = <Key extends string>(keys: readonly Key[], schema: Schema): Record<Key, Schema> =>
  Object.fromEntries(keys.map((key) => [key, schema])) as Record<Key, Schema>;
