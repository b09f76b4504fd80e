import { complaintOf, MOST_LISTED, type Problem, quoted, refusal } from '../../contract/problems.ts';
import { isMap } from '../../contract/section.ts';
import { yamlSource } from '../../contract/yaml-source.ts';
import { refuseNewer } from '../../evidence/schema/misfit.ts';
import { decodeText, readBytes } from '../../evidence/stored.ts';
import { WAIVERS_VERSION } from './schema.ts';
import { validate } from './validator.ts';
import { endOf, type Waiver } from './waiver.ts';

function shapeProblems(value: unknown): Problem[] {
  if (!isMap(value)) return [{ path: [], message: 'a file of waivers holds "version: 1" and a list under "waivers"' }];
  const fits: boolean = validate(value);
  const errors = fits ? [] : (validate.errors ?? []).slice(0, MOST_LISTED + 1);
  return errors.map(({ instancePath, keyword, params, message = 'is not valid' }) => {
    const path = instancePath.split('/').slice(1);
    const key = params.additionalProperty;
    if (key !== undefined) return { path: [...path, key], atKey: true, message: `unknown key ${quoted(key)}` };
    if (keyword === 'required') return { path, message: `${params.missingProperty} is missing` };
    if (keyword === 'const') return { path, message: `must be ${params.allowedValue}` };
    if (params.pattern === '\\S' || params.type === 'string') return { path, message: 'must be text, and not empty' };
    return { path, message: keyword === 'pattern' ? 'must be sha256: and 64 hex digits, as in the report' : message };
  });
}

export function readWaivers(path: string): Waiver[] {
  const text = decodeText(readBytes(path, 'waivers'), path, 'waivers').replace(/\r\n?/g, '\n');
  const source = yamlSource(text, path);
  const refuseAny = (problems: Problem[]): void => {
    if (problems.length > 0) throw refusal(problems.map((problem) => complaintOf(source, problem)));
  };
  if (isMap(source.value)) refuseNewer(path, 'file of waivers', source.value.version, WAIVERS_VERSION);
  refuseAny(shapeProblems(source.value));
  const { waivers } = source.value as { waivers: Waiver[] };
  refuseAny(
    waivers.flatMap(({ expires }, index) =>
      endOf(expires) === undefined
        ? {
            path: ['waivers', String(index), 'expires'],
            message: `${quoted(expires)} is not a day, such as 2030-01-31`,
          }
        : [],
    ),
  );
  return waivers;
}
