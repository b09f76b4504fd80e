import { compile } from '../../base/compile.ts';
import { waiversSchema } from './waivers.ts';

export const validator = compile(waiversSchema, true);
