import { compile } from '../../base/compile.ts';
import { drillSchema } from './schema.ts';

export const validator = compile(drillSchema, true);
