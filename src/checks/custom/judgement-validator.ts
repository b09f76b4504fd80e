import { compile } from '../../base/compile.ts';
import { judgementSchema } from '../../report/schema/report.ts';

export const validator = compile(judgementSchema);
