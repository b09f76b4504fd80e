// The probe as source code, for a sandbox that has a language.
import { join } from 'node:path';
import type { Language } from '../../contract/names.ts';
import { createFile } from '../../host/files.ts';
import { markOf } from '../../probe/protocol.ts';
import { broughtProbe, sourceProbe } from '../../probe/source.ts';
import type { Delivery, LaunchRequest } from '../backend.ts';

const BROUGHT = 'the code also started the native probe, and each check has the worse of the two verdicts';
const NAME = 'source code';
const EXTENSIONS: Record<Language, string> = { javascript: 'js', python: 'py' };

export function sourceDeliveries(language: Language, native = false): Delivery[] {
  if (native)
    return [
      { name: `the native probe, in ${NAME}`, changes: [BROUGHT], probe: broughtProbe(language), program: () => [] },
    ];
  const way = (name: string, literalImports: boolean): Delivery => ({
    name,
    changes: [],
    probe: sourceProbe(language, literalImports),
    program: () => [],
  });
  return [way(NAME, true), ...(language === 'javascript' ? [way(`${NAME}, without import attributes`, false)] : [])];
}

/** It is named by the launch's mark, by which the host knows the processes that were handed it. */
export function codeFile(folder: string, language: Language, { tag, workload }: LaunchRequest): string {
  const path = join(folder, `${markOf(tag)}.${EXTENSIONS[language]}`);
  createFile(path, workload.join(''), 0o644);
  return path;
}
