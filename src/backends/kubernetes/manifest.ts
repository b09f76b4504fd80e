// Reads manifests as kubectl does: YAML 1.1 or JSON, with several documents to a file, or a folder of files.
import { readdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseAllDocuments, type Tags } from 'yaml';
import { codeOf, messageOf, UsageError } from '../../base/errors.ts';
import { isMap } from '../../base/json.ts';
import { decodeText, readBytes, unreadable } from '../../base/read-file.ts';

/** To kubectl, dates and numbers with colons are strings. */
const withoutTimes = (tags: Tags): Tags =>
  tags.filter((tag) => typeof tag === 'string' || !(tag.tag.endsWith('timestamp') || tag.format === 'TIME'));

/** Without quotes, YAML takes {input} for a map with one key and no value. */
function unbrace(_: unknown, value: unknown): unknown {
  const [first, ...others] = isMap(value) ? Object.entries(value) : [];
  const isPlaceholder =
    first?.[1] === null && /^(input|output|home|workspace|tenant|id|workload|limit\.\w+)$/.test(first[0]);
  return isPlaceholder && others.length === 0 ? `{${first[0]}}` : value;
}

function documentsIn(path: string, shown: string): unknown[] {
  const documents = parseAllDocuments(decodeText(readBytes(path, unreadable(shown, 'manifest'))), {
    version: '1.1',
    customTags: withoutTimes,
  });
  // The parser's own message quotes the line, which may hold a secret.
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error)
    throw new UsageError(
      `${shown}:${error.linePos?.[0].line}: not valid YAML (${error.code.toLowerCase().replaceAll('_', ' ')})`,
    );
  return documents.map((document) => document.toJS({ reviver: unbrace }));
}

export function readManifests(files: string[], cwd: string): unknown[] {
  return files.flatMap((file) => {
    if (file === '-' || /^https?:/.test(file))
      throw new UsageError('the manifest must be a file or a folder: save it first, and name that with -f');
    const path = resolve(cwd, file);
    try {
      const status = statSync(path);
      if (status.isFile()) return documentsIn(path, file);
      if (!status.isDirectory()) throw new Error('it is not a regular file');
      const names = readdirSync(path).filter((name) => /\.(ya?ml|json)$/.test(name));
      return names.sort().flatMap((name) => documentsIn(join(path, name), join(file, name)));
    } catch (error) {
      if (error instanceof UsageError) throw error;
      throw new UsageError(`cannot read ${file}: ${codeOf(error) === 'ENOENT' ? 'no such file' : messageOf(error)}`);
    }
  });
}
