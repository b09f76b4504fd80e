import { compile } from '../../base/compile.ts';
import { statementSchema } from './statement.ts';

export const validator = compile(statementSchema);
