// The secrets that the runs of this process know, which are hidden wherever somebody repeats them, also encoded.
import { mapStrings } from '../json.ts';
import { isWording, workingFolder } from './allowlist.ts';
import { hideAll, hidePatterns, REDACTED } from './shapes.ts';

/** Each value, and whether it is certainly a secret. Any other only looks as if it might be one. */
export type Found = Map<string, boolean>;

interface Secret {
  certain: boolean;
  /** It may also be a word of ours or a setting, as `postgres` and `123456` may. */
  ordinary: boolean;
  /** It could be the name of one of our fields or checks. */
  wordlike: boolean;
  value: string;
  forms: string[];
}

/** Inside a longer encoded text, a secret has one of three alignments, and shares its outer digits with its neighbours. */
function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inner = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  const base64 = [bytes.toString('base64'), ...inner].filter((form) => form.length >= 7);
  // The round trip replaces a lone surrogate, which cannot be encoded.
  const encoded = encodeURIComponent(bytes.toString());
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encoded,
    encoded.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase()),
    new URLSearchParams({ '': secret }).toString().slice(1),
    ...base64.flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]),
  ];
}

function secretOf(value: string, certain: boolean): Secret {
  const isNumber = /^[\da-f.:]+$/i.test(value);
  const wordlike = isNumber ? value.length < 12 : /^[\p{L}\d ._-]+$/u.test(value) && isWording(value, workingFolder());
  return { value, certain, wordlike, ordinary: wordlike && value.length < 20, forms: formsOf(value) };
}

/** Overlapping matches merge, so that hiding one secret never leaves part of another. */
function hideLiterals(text: string, literals: string[]): string {
  const present = literals.filter((literal) => text.includes(literal));
  if (present.length === 0) return text;
  const covered = new Uint8Array(text.length);
  for (const literal of present)
    for (let at = text.indexOf(literal); at !== -1; at = text.indexOf(literal, at + literal.length))
      covered.fill(1, at, at + literal.length);
  return text.replace(/./gs, (letter, at: number) => (covered[at] ? (covered[at - 1] ? '' : REDACTED) : letter));
}

export const hideValues = (text: string, values: Iterable<string>): string =>
  hideLiterals(text, [...values].flatMap(formsOf));

const open = new Set<Map<string, Secret>>();

export class KnownSecrets {
  readonly #own = new Map<string, Secret>();

  constructor(found: Found) {
    open.add(this.#own);
    this.learn(found);
  }

  learn(found: Found): void {
    for (const [value, certain] of found)
      if (!this.#own.get(value)?.certain) this.#own.set(value, secretOf(value, certain));
  }

  /** For the end of a run, so that its secrets shape no later report. */
  forget(): void {
    open.delete(this.#own);
  }
}

const all = (): Secret[] => [...open].flatMap((own) => [...own.values()]);

/** An ordinary secret is hidden only between the two patterns that `edges` gives for it. */
function hiding(text: string, secrets: Secret[], edges: (secret: string) => [string, string]): string {
  const literals = secrets.flatMap(({ forms, value, ordinary }) => forms.filter((form) => !ordinary || form !== value));
  return secrets
    .filter(({ ordinary, value }) => ordinary && text.toLowerCase().includes(value.toLowerCase()))
    .reduce(
      (shown, { value }) => shown.replace(new RegExp(edges(value).join(value.replace(/\W/g, '\\$&')), 'gi'), REDACTED),
      hideLiterals(text, literals),
    );
}

/** For what somebody else has said. */
export const hideKnown = (text: string): string =>
  hiding(text, all(), ({ length }) => (length < 6 ? ['(?<![A-Za-z\\d])', '(?![A-Za-z\\d])'] : ['', '']));

/** For a word of a command, where part of a path, a name or a placeholder is no repetition. */
export function hideCertain(text: string): string {
  const secrets = all().filter(({ certain }) => certain);
  return hiding(text, secrets, () => [`(?<=^|[\\s=:,"'])`, `(?=$|[\\s,;&@]|["'](?!:))`]);
}

/** For values in which our own words and somebody else's are mixed. Only what can be none of ours is hidden. */
export function hideUnusual<Value>(value: Value): Value {
  const hidingAll = (but: 'ordinary' | 'wordlike'): ((text: string) => string) => {
    const literals = all().flatMap((secret) => (secret[but] ? [] : secret.forms));
    return (text) => hidePatterns(hideLiterals(text, literals), hideAll);
  };
  return mapStrings(value, hidingAll('ordinary'), hidingAll('wordlike'));
}
