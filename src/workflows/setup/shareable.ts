// What `init` may write into a contract, which is meant to be committed and run: no secret, and all of its code.
import { type Folders, isPlain, isWording } from '../../base/secrets/allowlist.ts';
import { hideCertain } from '../../base/secrets/known.ts';
import { type Hide, hideAll, hidePatterns, REDACTED } from '../../base/secrets/shapes.ts';
import type { Scan } from '../../base/secrets/words.ts';

/** Names in code change case or go from digits to letters far less often than a key does. A path that exists is no key. */
function looksRandom(run: string, folders: Folders): boolean {
  const odd = run.split(/[^A-Za-z\d]/).filter((part) => !isWording(part, folders));
  return (odd.join(' ').match(/[a-z][A-Z]|\d[A-Za-z]/g)?.length ?? 0) >= 3 && !isPlain(run, folders);
}

/** As in `connect(password=word)`. In a shell that would be the password itself. */
const PASSES_VARIABLE =
  /((?<=\((?:(?:[^()\n'"]|"[^"\n]{0,99}"|'[^'\n]{0,99}'){0,200}, ?)?|\b(?:let|const|var) )\w+=[A-Za-z_][\w.]*)/;

const inRepeated = (code: string): string =>
  code
    .split(PASSES_VARIABLE)
    .map((part, at) => (at % 2 ? part : hideCertain(part)))
    .join('');

export function shareableScan(folders: Folders): Scan {
  const inCode = (code: string): string =>
    inRepeated(hidePatterns(code, hideAll)).replace(/[\w+/.-]{8,}/g, (run) =>
      looksRandom(run, folders) ? REDACTED : run,
    );
  const hide: Hide = (value, kind) => {
    if (kind === 'secret') return hideAll(value, kind);
    return isWording(value, folders) || /[\s(].*[\s)]/s.test(value) ? inCode(value) : hideAll(value, kind);
  };
  return { hide, folders, depth: 0, inCode, inRepeated };
}

const HOW = 'Put back what is no secret, and pass the rest in a variable or a file, or as {env.NAME} in a request.';

/** The contract with a note on what was hidden in it, and that note. It has none if nothing was. */
export function withNoteOnHidden(text: string): { text: string; note: string | null } {
  const numbers = text.split('\n').flatMap((line, index) => (line.includes(REDACTED) ? index + 2 : []));
  if (numbers.length === 0) return { text, note: null };
  const where = `${numbers.length > 1 ? 'lines' : 'line'} ${numbers.join(', ')}`;
  const note = `Fill in ${where}: ${REDACTED} stands for what may be a secret. ${HOW}`;
  return { text: `# ${note}\n${text}`, note };
}
