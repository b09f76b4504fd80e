// A contract written in YAML, or in JSON, which the same parser reads.
import { Composer, type CST, type Document, Lexer, LineCounter, Parser, type YAMLError } from 'yaml';
import { decodeText, readBytes } from '../base/read-file.ts';
import { MOST_BYTES, MOST_DEPTH, MOST_VALUES, TOO_DEEP, TOO_MANY } from './bounds.ts';
import { refusal, type Source } from './problems.ts';
import { MIB } from './units.ts';
import { type Fault, offsetOf, plainValue } from './yaml-values.ts';

/** Editors allow comments in JSON. Blanking them keeps every position. */
function withoutJsonComments(text: string): string {
  return text.replace(/"(?:[^"\\\n]|\\.)*"?|(?<![:\w])\/\/.*|(?<![^\s,{[])\/\*[\s\S]*?(?:\*\/|$)/g, (match) =>
    match.startsWith('"') ? match : match.replace(/[^\n]/g, ' '),
  );
}

function explain(error: YAMLError, line: string): string {
  if (line.includes('\u00a0')) return 'this line holds a non-breaking space; type an ordinary one in its place';
  if (line.startsWith('```')) return 'this is the fence of a Markdown code block; remove the lines that start with ```';
  if (error.code === 'TAB_AS_INDENT') return 'this line is indented with a tab; YAML needs spaces';
  const placeholder = /\{[a-z][\w.]*\}/.exec(line)?.[0];
  if (placeholder) return `YAML reads ${placeholder} here as a map; put the whole value in quotes`;
  if (error.code === 'BLOCK_AS_IMPLICIT_KEY') {
    return 'check the indentation here, and put a value that holds ": " in quotes';
  }
  return error.message.slice(0, 200);
}

/** The parser is fed by hand, so that it can be stopped before a deep or endless document has used up the stack. */
function parseBounded(text: string, lines: LineCounter, refuse: (faults: Fault[]) => never): Document.Parsed[] {
  const parser = new Parser(lines.addNewLine);
  const tokens: CST.Token[] = [];
  let lexemes = 0;
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    tokens.push(...parser.next(lexeme));
    if (parser.stack.length > MOST_DEPTH + 2) refuse([{ offset: parser.offset, message: TOO_DEEP }]);
    if (++lexemes > MOST_VALUES * 8) refuse([{ offset: parser.offset, message: TOO_MANY }]);
  }
  tokens.push(...parser.end());
  return [...new Composer({ uniqueKeys: false }).compose(tokens, true, text.length)];
}

export function yamlSource(written: string, name: string): Source {
  const text = /\.jsonc?$/i.test(name) ? withoutJsonComments(written) : written;
  const lines = new LineCounter();
  const refuse = (faults: Fault[]): never => {
    throw refusal(faults.map(({ offset, message }) => ({ name, position: lines.linePos(offset), message })));
  };
  const documents = parseBounded(text, lines, refuse);

  // One slip sets off several errors, so each line gets only its first.
  const syntax = new Map<number, Fault>();
  for (const error of documents.flatMap(({ errors, warnings }) => [...errors, ...warnings.filter(isUnknownTag)])) {
    const { line } = lines.linePos(error.pos[0]);
    if (syntax.has(line)) continue;
    const source = text.slice(lines.lineStarts[line - 1], lines.lineStarts[line]);
    syntax.set(line, { offset: error.pos[0], message: explain(error, source) });
  }
  if (syntax.size > 0) refuse([...syntax.values()]);

  const [document, second] = documents.filter(({ contents }) => contents && contents.range[1] > contents.range[0]);
  if (second)
    refuse([{ offset: second.range[0], message: 'a second document starts here; a file holds one contract' }]);
  const root = document?.contents ?? null;
  return { name, value: plainValue(root, text, refuse), locate: (problem) => lines.linePos(offsetOf(root, problem)) };
}

/** A contract, a drill or waivers. `name` is the file as its user wrote it. */
export function readYaml(path: string, name = path): Source {
  const bytes = readBytes(path, (message) => refusal([{ name, message }]), MOST_BYTES / MIB);
  const text = decodeText(bytes).replace(/\r\n?/g, '\n');
  const at = text.search(/[\0\ufffd]/);
  if (at === -1) return yamlSource(text, name);
  const position = { line: text.slice(0, at).split('\n').length, col: at - text.lastIndexOf('\n', at) };
  throw refusal([{ name, position, message: 'this is not UTF-8 or UTF-16 text; save the file as UTF-8' }]);
}

function isUnknownTag(warning: YAMLError): boolean {
  return warning.code === 'TAG_RESOLVE_FAILED';
}
