// The build replaces each file whose name ends in validator.ts with the code that ajv generates, so ajv does not ship.
import { Ajv } from 'ajv';
import type { Published, Validator } from './schema-node.ts';

export function compile<Value>(schema: Published<Value>, allErrors = false): Validator<Value> & { ajv: Ajv } {
  const ajv = new Ajv({ allErrors, allowUnionTypes: true, code: { source: true, esm: true } });
  return { ajv, schema, validate: ajv.compile<Value>(schema) };
}
