import { isMap } from '../base/json.ts';
import type { Refuse } from '../base/read-file.ts';
import type { SchemaError, SchemaNode, Validator } from '../base/schema-node.ts';
import { closest } from '../base/suggest.ts';
import { dotted, type Path, type Problem, quoted } from './problems.ts';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a map of keys',
};

/** Other tools' names for our keys. */
const SYNONYMS: Record<string, string> = {
  pids: 'processes',
  'pids-limit': 'processes',
  nproc: 'processes',
  mem: 'memory',
  nofile: 'openFiles',
  timeout: 'time',
  env: 'environment',
  volumes: 'mounts',
  hooks: 'supervisor',
  cmd: 'command',
  skip: 'except',
};

function schemaAt(path: Path, schema: SchemaNode): SchemaNode {
  return path.reduce<SchemaNode>((node, step) => {
    if (node.properties && Object.hasOwn(node.properties, step)) return node.properties[step] ?? {};
    return node.items ?? (typeof node.additionalProperties === 'object' ? node.additionalProperties : {});
  }, schema);
}

const valueAt = (document: unknown, path: Path): unknown =>
  path.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], document);

/** The sections that have this key. */
function homesOf(key: string, node: SchemaNode, path: Path = []): Path[] {
  return Object.entries(node.properties ?? {}).flatMap(([name, child]) =>
    name === key ? [path] : homesOf(key, child, [...path, name]),
  );
}

function unknownKeyAdvice(key: string, path: Path, schema: SchemaNode): string {
  const keys = Object.keys(schemaAt(path, schema).properties ?? {}).filter((known) => !known.startsWith('$'));
  const joined = /^(\w+)[:=]/.exec(key)?.[1];
  if (joined && keys.includes(joined)) return `write "${joined}: ", with a colon and a space, before the value`;
  const synonym = keys.find((known) => known === SYNONYMS[key]);
  const homes = homesOf(key, schema).slice(0, 2);
  if (!synonym && homes.length > 0) {
    return `it belongs ${homes.map((home) => (home.length > 0 ? `under ${dotted(home)}` : 'at the top level')).join(' or ')}`;
  }
  const meant = synonym ?? closest(key, keys);
  return meant ? `did you mean ${meant}?` : `the keys here are ${keys.join(', ')}`;
}

function wrongForm(value: unknown, node: SchemaNode): string {
  const [only, ...others] = isMap(value) ? Object.entries(value) : [];
  if (only && others.length === 0 && only[1] === null) {
    return `YAML reads {${only[0]}} without quotes as a map; write ${quoted(`{${only[0]}}`)}`;
  }
  if (value === null) return 'this entry is empty; remove it, or write "~" in quotes if that is what you mean';
  const kinds = [node.type ?? []].flat().flatMap((type) => KINDS[type] ?? []);
  const found = Array.isArray(value)
    ? 'a list'
    : isMap(value)
      ? 'a map'
      : `the ${typeof value} ${quoted(String(value))}`;
  const keys = Object.keys(node.properties ?? {}).join(', ');
  const hint = node.examples ? `, such as ${JSON.stringify(node.examples[0])}` : keys && ` (${keys})`;
  return `expected ${kinds.join(' or ')}${hint}, but found ${found}`;
}

export function problemOf(error: SchemaError, document: unknown, schema: SchemaNode): Problem {
  const path = error.instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const node = schemaAt(path, schema);
  const value = valueAt(document, path);
  if (error.keyword === 'additionalProperties') {
    const key = String(error.params.additionalProperty);
    return {
      path: [...path, key],
      atKey: true,
      message: `unknown key ${quoted(key)}; ${unknownKeyAdvice(key, path, schema)}`,
    };
  }
  if (error.keyword === 'required') return { path, message: `${error.params.missingProperty} is missing` };
  if (error.keyword === 'const') return { path, message: `must be ${error.params.allowedValue}` };
  if (error.keyword.endsWith('Items') && node.minItems)
    return { path, message: `must be a list of ${node.minItems} to ${node.maxItems ?? 'any number of'} entries` };
  if (node.title && path.length > 0) return { path, message: `must be ${node.title}` };
  if (node.enum) {
    const names = node.enum.filter((name) => typeof name === 'string');
    const meant = typeof value === 'string' && closest(value, names);
    return { path, message: `expected one of ${names.join(', ')}${meant ? `; did you mean ${meant}?` : ''}` };
  }
  return { path, message: error.keyword === 'type' ? wrongForm(value, node) : (error.message ?? 'is not valid') };
}

/** For a file that a program wrote, where the first fault is enough. */
export function fitting<Value>({ validate, schema }: Validator<Value>, value: unknown, refuse: Refuse): Value {
  if (validate(value)) return value;
  const { path, message, atKey } = problemOf(validate.errors?.[0] as SchemaError, value, schema);
  const where = dotted(atKey ? path.slice(0, -1) : path);
  throw refuse(where ? `${where}${message.startsWith('must') ? '' : ':'} ${message}` : message);
}
