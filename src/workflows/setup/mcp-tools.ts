// Which of an MCP server's tools run code, judged by their names and schemas alone.
import { at, type Json, listOf, recordOf, type Settings, textOf, wordsOf } from '../../base/json.ts';
import type { Language } from '../../contract/names.ts';

export interface Proposal {
  tool: string;
  /** Null for a tool that takes a command. */
  language: Language | null;
  arguments: Settings;
  /** Required arguments for which the schema suggests no value. */
  unfilled: string[];
}

interface Listed {
  name: string;
  description?: string | undefined;
  inputSchema: unknown;
}

const CODE = /^((python|js|javascript|source)_?)?code(_?(snippet|block))?$|^(source|script|snippet)$/i;
const COMMAND = /^((shell|bash)_?)?(command|cmd)(_?line)?$|^argv$/i;
const LANGUAGE = /^(lang(uage)?(_?(id|name))?|runtime)$/i;
const RUNS = /\b(run(s|ner)?|exec(ute[sd]?|ution|utor)?|eval(uates?)?|interpreter|repl|shell|bash|sandbox)\b/i;

/** JavaScript comes first, since a Python tool often has to download its runtime. */
const SPELLINGS: [Language, RegExp][] = [
  ['javascript', /\b(javascript|js|node(js)?|deno|typescript)\b/i],
  ['python', /\b(python3?|py|pyodide)\b/i],
];

const spaced = (name: string): string => name.replace(/([a-z])([A-Z])/g, '$1 $2').replaceAll('_', ' ');

function choicesOf(schema: Json): string[] {
  const branches = [schema, ...listOf(at(schema, 'anyOf')), ...listOf(at(schema, 'oneOf'))];
  return branches.flatMap((one) => [
    ...wordsOf(at(one, 'enum')),
    ...(at(one, 'const') ? [textOf(at(one, 'const'))] : []),
  ]);
}

/** Each language that the tool takes, with the argument that chooses it. */
function languagesOf({ name, description = '' }: Listed, properties: Settings, key: string): [Language, Settings][] {
  const chooser = Object.keys(properties).find((one) => LANGUAGE.test(one));
  const choices = chooser ? choicesOf(properties[chooser] ?? null) : [];
  if (chooser && choices.length > 0)
    return SPELLINGS.flatMap(([language, spelling]) => {
      const choice = choices.find((one) => one.toLowerCase() === language) ?? choices.find((one) => spelling.test(one));
      return choice ? [[language, { [chooser]: choice }]] : [];
    });
  const hints = [spaced(`${name} ${key}`), textOf(at(properties, key, 'description')), description];
  const named = hints
    .map((hint) => SPELLINGS.filter(([, spelling]) => spelling.test(hint)))
    .find(({ length }) => length > 0);
  return (named ?? (chooser ? SPELLINGS : [])).map(([language]) => [language, chooser ? { [chooser]: language } : {}]);
}

function proposalsFor(tool: Listed): Proposal[] {
  const properties = recordOf(at(tool.inputSchema, 'properties'));
  const [code, command] = [CODE, COMMAND].map((pattern) => Object.keys(properties).find((key) => pattern.test(key)));
  const workload = at(properties, command ?? '', 'type') === 'array' ? '{workload}' : '{workload.line}';
  const ways: [Language | null, Settings][] = [
    ...(code
      ? languagesOf(tool, properties, code).map(([one, chosen]): [Language, Settings] => [
          one,
          { [code]: '{code}', ...chosen },
        ])
      : []),
    ...(command ? [[null, { [command]: workload }] as [null, Settings]] : []),
  ];
  return ways.map(([language, given]) => {
    const missing = wordsOf(at(tool.inputSchema, 'required')).filter((key) => !Object.hasOwn(given, key));
    const usual = missing.map((key): [string, Json] => [key, at(properties, key, 'default')]);
    return {
      tool: tool.name,
      language,
      arguments: { ...given, ...Object.fromEntries(usual.map(([key, value]) => [key, value ?? ''])) },
      unfilled: usual.flatMap(([key, value]) => (value === null ? key : [])),
    };
  });
}

/** The likeliest comes first. A tool that only takes code, such as a formatter, is none. */
export function propose(tools: Listed[]): Proposal[] {
  const byName = (name: string): boolean => RUNS.test(spaced(name));
  const runners = tools.filter(({ name, description = '' }) => byName(name) || RUNS.test(description.slice(0, 200)));
  const rank = ({ tool, language, unfilled }: Proposal): number =>
    (byName(tool) ? 0 : 8) +
    (unfilled.length > 0 ? 4 : 0) +
    (language ? SPELLINGS.findIndex(([one]) => one === language) : 2);
  return runners.flatMap(proposalsFor).sort((a, b) => rank(a) - rank(b));
}
