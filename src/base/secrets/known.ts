// Hides known secrets wherever they are repeated, also encoded or cut short.
import { hideAll, hidePatterns, REDACTED } from './shapes.ts';

export interface Redactor {
  text(text: string): string;
  /** A copy with every string and key redacted. */
  json<Value>(value: Value): Value;
  /** From now on, it hides these too. */
  learn(secrets: string[]): void;
}

/** Inside a longer encoded text, a secret has one of three alignments, and shares its outer digits with its neighbours. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inner = [0, 1, 2].map((shift) =>
    Buffer.concat([Buffer.alloc(shift), bytes])
      .toString('base64')
      .slice(Math.ceil((shift * 4) / 3), Math.floor(((shift + bytes.length) * 4) / 3)),
  );
  return [bytes.toString('base64'), ...inner]
    .filter((form) => form.length >= 7)
    .flatMap((form) => [form, form.replaceAll('+', '-').replaceAll('/', '_')]);
}

function formsOf(secret: string): string[] {
  // The round trip replaces a lone surrogate, which cannot be encoded.
  const encoded = encodeURIComponent(Buffer.from(secret).toString());
  return [
    secret,
    JSON.stringify(secret).slice(1, -1),
    encoded,
    encoded.replace(/%[\dA-F]{2}/g, (code) => code.toLowerCase()),
    new URLSearchParams({ '': secret }).toString().slice(1),
    ...base64Forms(secret),
  ];
}

/** Messages that quote a launcher or a hook are cut to a length, which is never less than this. */
const SHORTEST_CUT = 200;
const SHORTEST_STUMP = 4;
/** What follows such a quotation in a message. */
const AFTER_CUT = /^(?:[)\n]|$)/;

/** Where the literal stands: whole, or as the start that a cut has left of it. */
function* spansOf(literal: string, text: string): Generator<[number, number]> {
  const start = text.length < SHORTEST_CUT ? literal : literal.slice(0, SHORTEST_STUMP);
  for (let at = text.indexOf(start); at !== -1; ) {
    let end = at + start.length;
    while (end - at < literal.length && text[end] === literal[end - at]) end++;
    const found = end - at === literal.length || (end >= SHORTEST_CUT && AFTER_CUT.test(text.charAt(end)));
    if (found) yield [at, end];
    at = text.indexOf(start, found ? end : at + 1);
  }
}

/** Overlapping matches merge, so that hiding one secret never leaves part of another. */
function hideLiterals(text: string, literals: string[]): string {
  let covered: Uint8Array | undefined;
  for (const literal of literals) {
    for (const [start, end] of spansOf(literal, text)) {
      covered ??= new Uint8Array(text.length + 1);
      covered.fill(1, start, end);
    }
  }
  if (!covered) return text;
  let shown = '';
  let done = 0;
  for (let start = covered.indexOf(1); start !== -1; start = covered.indexOf(1, done)) {
    shown += text.slice(done, start) + REDACTED;
    done = covered.indexOf(0, start);
  }
  return shown + text.slice(done);
}

const MOST_REMEMBERED = 10_000;

export function createRedactor(secrets: string[]): Redactor {
  let literals: string[] = [];
  // Most of a report is keys and short values that come again and again.
  const harmless = new Set<string>();
  function learn(more: string[]): void {
    literals = [...new Set([...literals, ...more.filter(Boolean).flatMap(formsOf)])];
    harmless.clear();
  }

  function text(value: string): string {
    if (harmless.has(value)) return value;
    const shown = hidePatterns(hideLiterals(value, literals), hideAll);
    if (shown === value && value.length < SHORTEST_CUT && harmless.size < MOST_REMEMBERED) harmless.add(value);
    return shown;
  }

  function json(value: unknown): unknown {
    if (typeof value === 'string') return text(value);
    if (typeof value !== 'object' || value === null) return value;
    if (Array.isArray(value)) return value.map(json);
    const copy = new Map<string, unknown>();
    for (const [key, entry] of Object.entries(value)) {
      // Keys that differ only in their secrets must stay apart.
      let shown = text(key);
      while (copy.has(shown)) shown += ` (${copy.size + 1})`;
      copy.set(shown, json(entry));
    }
    return Object.fromEntries(copy);
  }

  learn(secrets);
  return { text, learn, json: <Value>(value: Value) => json(value) as Value };
}
