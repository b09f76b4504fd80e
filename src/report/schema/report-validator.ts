import { compile } from '../../base/compile.ts';
import { reportSchema } from './report.ts';

export const validator = compile(reportSchema);
