// Holds a document against the schema. What does not fit is reported and emptied, so that the rest can still be read.
import { complaintOf, MOST_LISTED, type Path, type Problem, quoted, refusal, type Source } from './problems.ts';
import type { ContractDocument } from './schema.ts';
import { isMap } from './section.ts';
import { validate } from './validator.ts';

/** Under another version every other message could be wrong, so this one stands alone. */
function checkVersion(source: Source, version: unknown): void {
  const number = typeof version === 'string' ? Number(version.replace(/^v/, '')) : version;
  if (number === 1) return;
  const message =
    typeof number === 'number' && number >= 2
      ? `this contract is version ${number}, and this sandproof reads version 1; upgrade sandproof`
      : `${quoted(JSON.stringify(version).replaceAll('"', ''))} is not a version of this format; write version: 1`;
  throw refusal([complaintOf(source, { path: ['version'], message })]);
}

/** Empties the value at `path`, or the whole list that it is in. */
function empty(map: Record<string, unknown>, [key = '', ...rest]: Path): void {
  const value = Object.hasOwn(map, key) ? map[key] : undefined;
  if (rest.length > 0 && isMap(value)) empty(value, rest);
  else if (value !== undefined) map[key] = undefined;
}

export async function checkDocument(source: Source): Promise<{ document: ContractDocument; problems: Problem[] }> {
  const document = source.value ?? {};
  if (!isMap(document)) {
    const message = 'a contract is a map of keys, and starts with the line version: 1';
    throw refusal([complaintOf(source, { path: [], message })]);
  }
  const problems: Problem[] = [];
  if (document.version == null) problems.push({ path: [], message: 'version is missing; add the line version: 1' });
  else checkVersion(source, document.version);

  const fits: boolean = validate(document);
  if (!fits) {
    const errors = (validate.errors ?? []).filter(({ params }) => params.missingProperty !== 'version');
    const { problemOf } = await import('./schema-errors.ts');
    const worded = errors.slice(0, 2 * MOST_LISTED).map((error) => problemOf(error, document));
    if (worded.length < errors.length) throw refusal(worded.map((problem) => complaintOf(source, problem)));
    const found = new Map(worded.map((problem) => [problem.path.join('\0'), problem]));
    for (const problem of found.values()) {
      problems.push(problem);
      empty(document, problem.path);
    }
  }
  return { document: document as ContractDocument, problems };
}
