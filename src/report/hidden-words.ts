// The settings that are fingerprinted. A hidden word that is not known to be a secret leaves a digest, so that a change
// to it is seen. The digest is slow and short, in case the word is a secret after all.
import { createHash, scryptSync } from 'node:crypto';
import { type Json, mapStrings } from '../base/json.ts';
import { type Folders, workingFolder } from '../base/secrets/allowlist.ts';
import { hideCertain } from '../base/secrets/known.ts';
import { isSwitch } from '../base/secrets/names.ts';
import { lenientScan } from '../base/secrets/redact.ts';
import { type Hide, hideAll, hidePatterns, REDACTED } from '../base/secrets/shapes.ts';
import { hideInCommand, hideInJson, type Scan } from '../base/secrets/words.ts';

const MARK = /\[redacted:[\da-f]+\]/g;
const OF_ONE_RUN = /sandproof-[\da-f]{8}(-[\da-f]+|\/[a-z]+-[\da-f]{12})?/g;
const COST = { N: 2 ** 14, r: 8, p: 1 };
const DIGEST_BYTES = 3;

/** Its digests are quick ones, which `sealed` must replace before anything is stored. */
const marking: Hide = (value, kind) => {
  const rest = hideCertain(hidePatterns(value, hideAll)).replace(OF_ONE_RUN, '');
  if ((kind === 'secret' && !isSwitch(value)) || rest === REDACTED || hideAll(value, kind) === value)
    return hideAll(value, kind);
  return `[redacted:${createHash('sha256').update(rest).digest('hex')}]`;
};

const slowDigests = new Map<string, string>();

/** The hidden parts of one text share a digest, so that a long script costs no more than a word. */
function sealed(text: string): string {
  const marks = text.match(MARK)?.join();
  if (!marks) return text;
  if (!slowDigests.has(marks))
    slowDigests.set(marks, scryptSync(marks, 'sandproof', DIGEST_BYTES, COST).toString('hex'));
  return text.replace(MARK, `[redacted:${slowDigests.get(marks)}]`);
}

/** `hide` gets the scan to use. */
export const recorded = <T>(folders: Folders, hide: (scan: Scan) => T): T =>
  mapStrings(hide({ hide: marking, folders, depth: 0 }), sealed, sealed);

export const recordedWords = (words: string[], folders = workingFolder()): string[] =>
  recorded(folders, (scan) => hideInCommand(words, scan));

/** For the options of a log's or a volume's driver, which may be anything. */
export const recordedOptions = (options: Json): Json =>
  mapStrings(hideInJson(options, lenientScan(workingFolder(), marking)), sealed, sealed);

const unmarked = (text: string): string => text.replace(MARK, REDACTED);

export const withoutDigests = <T>(value: T): T => mapStrings(value, unmarked, unmarked);
