import { compile } from '../../base/compile.ts';
import { baselineSchema } from './baseline.ts';

export const validator = compile(baselineSchema);
