// Kept apart from typebox, so that the package's type declarations do not depend on it.

export interface SchemaNode {
  type?: string | string[];
  /** With a pattern, what the value must be. */
  title?: string;
  description?: string;
  /** The first is shown to an author who got the form wrong. */
  examples?: unknown[];
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, SchemaNode>;
  items?: SchemaNode;
  minItems?: number;
  maxItems?: number;
  additionalProperties?: SchemaNode | boolean;
}

/** Plain JSON Schema that remembers the type of what it accepts. */
export type Published<Value> = SchemaNode & { readonly accepts?: Value };

export type Accepted<Schema> = Schema extends Published<infer Value> ? Value : never;

export interface Validator<Value> {
  schema: SchemaNode;
  validate: ((value: unknown) => value is Value) & { errors?: SchemaError[] | null };
}

export interface SchemaError {
  keyword: string;
  instancePath: string;
  params: Record<string, unknown>;
  message?: string;
}
