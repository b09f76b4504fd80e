// Holds a document against the schema. What does not fit is reported and emptied, so that the rest can still be read.

import { isMap, type Settings } from '../base/json.ts';
import type { Validator } from '../base/schema-node.ts';
import {
  complaintOf,
  MOST_LISTED,
  type Path,
  type Problem,
  quoted,
  refusal,
  refuseAny,
  type Source,
} from './problems.ts';
import { problemOf } from './schema-errors.ts';

/** Under another version every other message could be wrong, so this one stands alone. */
function checkVersion(source: Source, version: unknown, what: string, latest: number): number {
  const number = typeof version === 'string' ? Number(version.replace(/^v/, '')) : version;
  if (typeof number === 'number' && Number.isInteger(number) && number >= 1 && number <= latest) return number;
  const message =
    typeof number === 'number' && number >= latest + 1
      ? `this ${what} is version ${number}, and this sandproof reads version ${latest}; upgrade sandproof`
      : `${quoted(JSON.stringify(version).replaceAll('"', ''))} is not a version of this format; write version: ${latest}`;
  throw refusal([complaintOf(source, { path: ['version'], message })]);
}

/** Empties the value at `path`, or the whole list that it is in. */
function empty(map: Record<string, unknown>, [key = '', ...rest]: Path): void {
  const value = Object.hasOwn(map, key) ? map[key] : undefined;
  if (rest.length > 0 && isMap(value)) empty(value, rest);
  else if (value !== undefined) map[key] = undefined;
}

export interface Format {
  version: number;
  /** The keys of an earlier version's document that differ now. */
  migrate?(document: Settings): Settings;
}

/** For a file that people write. `what` names its kind. */
export function checkDocument<Value>(
  source: Source,
  { validate, schema }: Validator<Value>,
  what: string,
  { version, migrate }: Format = { version: 1 },
): { document: Value; problems: Problem[] } {
  const document = source.value ?? {};
  if (!isMap(document))
    throw refusal([
      complaintOf(source, {
        path: [],
        message: `a ${what} is a map of keys, and starts with the line version: ${version}`,
      }),
    ]);
  const problems: Problem[] = [];
  if (document.version == null)
    problems.push({ path: [], message: `version is missing; add the line version: ${version}` });
  else if (checkVersion(source, document.version, what, version) < version)
    Object.assign(document, migrate?.(document));
  document.version = version;

  const errors = validate(document as unknown) ? [] : (validate.errors ?? []);
  const worded = errors.slice(0, 2 * MOST_LISTED).map((error) => problemOf(error, document, schema));
  if (worded.length < errors.length) refuseAny(source, worded);
  // One for each value, but every key that is missing.
  const found = new Map(
    worded.map((problem, at) => [errors[at]?.keyword === 'required' ? at : problem.path.join('\0'), problem]),
  );
  for (const problem of found.values()) empty(document, problem.path);
  return { document: document as Value, problems: [...problems, ...found.values()] };
}
