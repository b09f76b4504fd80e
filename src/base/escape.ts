// Every string in a report may come from a hostile sandbox. These keep it text in each format.

// Controls, line separators, bidi overrides and other invisible marks, lone surrogates and non-characters.
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Noncharacter_Code_Point}]/gu;
const RUNNER_MARK = /##(?=(?:vso|teamcity)?\[)/gi;
const NAMED: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': ' ' };

function spell(character: string): string {
  const code = character.codePointAt(0) ?? 0;
  return NAMED[character] ?? (code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u{${code.toString(16)}}`);
}

/**
 * One line that neither a terminal nor a CI runner acts on. Runners obey `##[...]` and its relatives anywhere in a
 * line, and `::name::` at the start of one, which is where any word may land once text is wrapped.
 */
export function plain(text: string): string {
  return text
    .replace(UNPRINTABLE, spell)
    .replace(RUNNER_MARK, '##\\')
    .replace(/(?<!\S)::(?=[a-z][\w-]{3,}(?![\w-])(?!:[\da-f]))/gi, ':\\:');
}

/** For a line that the text itself begins, where even the `::` of an IPv6 address is a runner's marker. */
export function guardLine(line: string): string {
  return line.replace(/^(\s*)::(?=.*::)/, '$1:\\:');
}

/** Text that may hold several lines, each made plain. */
export function plainLines(text: string): string[] {
  return text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => guardLine(plain(line)));
}

/** JSON that may be printed in a log. It parses to the same value. */
export function json(value: unknown): string {
  const escaped = (text: string): string =>
    text.replace(/[^\n]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `${JSON.stringify(value, null, 2).replace(UNPRINTABLE, escaped).replace(RUNNER_MARK, escaped)}\n`;
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };

/** For an XML attribute or text node. */
export function xml(text: string): string {
  return plain(text).replace(/[&<>"']/g, (character) => ENTITIES[character] ?? character);
}

/** For a Markdown paragraph, list item or table cell. Bare addresses do not become links. */
export function markdown(text: string): string {
  return guardLine(plain(text).trim())
    .replace(/[\\`*_[\]|~#$!@]|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

/** One line of text as Markdown code, between more backticks than it has in a row. Not for a table. */
export function codeSpan(text: string): string {
  const line = plain(text).trim() || ' ';
  const fence = '`'.repeat([...line.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length), 0) + 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``;
}

/** A Markdown code block, with a fence that nothing in it can close. */
export function codeBlock(text: string): string {
  const body = plainLines(text).join('\n');
  const longest = [...body.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}text\n${body}\n${fence}`;
}
