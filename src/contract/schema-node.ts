// Kept apart from typebox, so that the package's type declarations do not depend on it.

export interface SchemaNode {
  type?: string | string[];
  description?: string;
  /** The first is shown to an author who got the form wrong. */
  examples?: unknown[];
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, SchemaNode>;
  items?: SchemaNode;
  additionalProperties?: SchemaNode | boolean;
}

/** Plain JSON Schema that remembers the type of what it accepts. */
export type Published<Value> = SchemaNode & { readonly accepts?: Value };
