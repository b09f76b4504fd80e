// The validator's errors, in words that say what to write instead.
import type { ErrorObject } from 'ajv';
import { dotted, type Path, type Problem, quoted } from './problems.ts';
import { contractSchema } from './schema.ts';
import type { SchemaNode } from './schema-node.ts';
import { isMap } from './section.ts';
import { closest } from './suggest.ts';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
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

function schemaAt(path: Path): SchemaNode {
  return path.reduce<SchemaNode>((node, step) => {
    if (node.properties && Object.hasOwn(node.properties, step)) return node.properties[step] ?? {};
    return node.items ?? (typeof node.additionalProperties === 'object' ? node.additionalProperties : {});
  }, contractSchema);
}

const valueAt = (document: unknown, path: Path): unknown =>
  path.reduce((value, step) => (value as Record<string, unknown> | undefined)?.[step], document);

/** The sections that have this key. */
function homesOf(key: string, node: SchemaNode = contractSchema, path: Path = []): Path[] {
  return Object.entries(node.properties ?? {}).flatMap(([name, child]) =>
    name === key ? [path] : homesOf(key, child, [...path, name]),
  );
}

function unknownKeyAdvice(key: string, path: Path): string {
  const keys = Object.keys(schemaAt(path).properties ?? {}).filter((known) => !known.startsWith('$'));
  const joined = /^(\w+)[:=]/.exec(key)?.[1];
  if (joined && keys.includes(joined)) return `write "${joined}: ", with a colon and a space, before the value`;
  const synonym = keys.find((known) => known === SYNONYMS[key]);
  const homes = homesOf(key).slice(0, 2);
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

export function problemOf(error: ErrorObject, document: unknown): Problem {
  const path = error.instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
  const node = schemaAt(path);
  const value = valueAt(document, path);
  if (error.keyword === 'additionalProperties') {
    const key = String(error.params.additionalProperty);
    return { path: [...path, key], atKey: true, message: `unknown key ${quoted(key)}; ${unknownKeyAdvice(key, path)}` };
  }
  if (node.enum) {
    const names = node.enum.filter((name) => typeof name === 'string');
    const meant = closest(String(value), names);
    return { path, message: `expected one of ${names.join(', ')}${meant ? `; did you mean ${meant}?` : ''}` };
  }
  return { path, message: error.keyword === 'type' ? wrongForm(value, node) : (error.message ?? 'is not valid') };
}
