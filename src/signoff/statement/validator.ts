// The build replaces this file with the code that ajv generates from it, so it exports nothing else.
import { Ajv } from 'ajv';
import { statementSchema } from './schema.ts';

export const ajv = new Ajv({ allowUnionTypes: true, code: { source: true, esm: true } });

export const validate = ajv.compile(statementSchema);
