// Reads options as getopt and the engines' clients do, up to the first word that is not one.

export interface OptionTable {
  /** Long names by letter. */
  short: Record<string, string>;
  takesValue(name: string): boolean;
}

export interface Option {
  /** The long name, or `-x` for a letter that the table lacks. */
  name: string;
  value: string | null;
  /** The value was the next word, not part of the option's own. */
  apart?: boolean;
}

function readLong(word: string): Option[] {
  const sign = word.indexOf('=');
  return [
    sign === -1 ? { name: word.slice(2), value: null } : { name: word.slice(2, sign), value: word.slice(sign + 1) },
  ];
}

function readLetters(word: string, table: OptionTable): Option[] {
  const options: Option[] = [];
  for (let at = 1; at < word.length; at++) {
    const long = table.short[word.charAt(at)];
    const name = long ?? `-${word.charAt(at)}`;
    const rest = word.slice(at + 1);
    if (rest.startsWith('=')) return [...options, { name, value: rest.slice(1) }];
    if (rest && long && table.takesValue(long)) return [...options, { name, value: rest }];
    options.push({ name, value: null });
  }
  return options;
}

/** `end` is the index of the first word after the options, and after a `--` that closes them. */
export function readOptions(words: string[], start: number, table: OptionTable): { options: Option[]; end: number } {
  const groups: Option[][] = [];
  let end = start;
  for (let word = words[end]; word !== undefined && /^-./s.test(word); word = words[end]) {
    end++;
    if (word === '--') break;
    const group = word.startsWith('--') ? readLong(word) : readLetters(word, table);
    const last = group.at(-1);
    if (last?.value === null && table.takesValue(last.name) && end < words.length) {
      Object.assign(last, { value: words[end++], apart: true });
    }
    groups.push(group);
  }
  return { options: groups.flat(), end };
}
