// What may be stored or shown of a command, of settings and of another program's message.

import { type Folders, isPlain, isWording, workingFolder } from './allowlist.ts';
import { hideKnown } from './known.ts';
import { isSecretName } from './names.ts';
import { type Hide, hideAll, hidePatterns, REDACTED } from './shapes.ts';
import { hideInCommand, type Scan } from './words.ts';

export const strictScan = (folders: Folders): Scan => ({ hide: hideAll, folders, depth: 0 });

/** For showing a command. No variable's value survives, unless it is a placeholder. */
export const redactWords = (words: string[], folders = workingFolder(), isCommand = true): string[] =>
  hideInCommand(words, strictScan(folders), isCommand);

/** As `redactWords`, but a pattern such as `*.tmp` stays, since it says which files a job touches. */
export function redactJob(words: string[], folders: Folders): string[] {
  const hide: Hide = (value, kind) =>
    kind === 'unknown' && isPlain(value.replace(/[*?]/g, '-'), folders) ? value : hideAll(value, kind);
  return hideInCommand(words, { ...strictScan(folders), hide });
}

/** A scan that also keeps whatever reads as words. */
export function lenientScan(folders: Folders, otherwise = hideAll): Scan {
  const hide: Hide = (value, kind) =>
    kind === 'unknown' && isWording(value, folders) ? value : otherwise(value, kind);
  return { hide, folders, depth: 0 };
}

/** For text that its author must recognise, such as a wrong value in an error or a driver's option. */
export const redactText = (text: string): string => hideInCommand([text], lenientScan(workingFolder()), false)[0] ?? '';

/** A variable and all that follows on its line, as `env`, `set`, Python and Node print them. */
const VARIABLE = /((?:^\w{1,100}=)|(?:(?<![\w-])[A-Z][A-Z\d_]{1,100}(?:=|["']?: ?(?=["'])))).*$/gm;

/** For what a launcher, a hook, an engine or a service has said. */
export function redactMessage(message: string, folders = workingFolder()): string {
  return hidePatterns(hideKnown(message), hideAll)
    .replace(VARIABLE, `$1${REDACTED}`)
    .replace(/[^\s"'`]+/g, (chunk) => {
      const [, lead = '', value = '', end = ''] =
        /^([([{<]{0,3}(?:[\w.-]{1,64}=(?=[^=]))?)(.*?)([)\]}>:,;.]{0,3})$/s.exec(chunk) ?? [];
      if (!isWording(lead, folders)) return REDACTED;
      const isSafe = chunk.includes(REDACTED)
        ? isWording(chunk, folders)
        : isWording(value, folders) && !isSecretName(lead);
      return isSafe ? chunk : lead + REDACTED + end;
    });
}
