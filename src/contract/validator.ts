import { compile } from '../base/compile.ts';
import { contractSchema } from './schema.ts';

export const validator = compile(contractSchema, true);
