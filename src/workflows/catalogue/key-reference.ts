// docs/reference/keys.md, from the same descriptions that an editor shows.

import type { SchemaNode } from '../../base/schema-node.ts';
import { joinBlocks, section, table } from '../../formats/markdown-parts.ts';

const INTRODUCTION = `This page is generated from [the schema](../../schemas/contract.schema.json), which gives editors the same text.
\`npm run test:unit -- -u\` rewrites it. [The contract](contract.md) describes commands, placeholders and units.`;

/** Each of their keys has the same long form, which is listed once. */
const OF_ONE_FORM = ['supervisor', 'owners', 'provider.replies'];

const keysOf = (node: SchemaNode): [string, SchemaNode][] =>
  Object.entries(node.properties ?? node.items?.properties ?? {});

function rowOf(path: string, { description = '', enum: choices }: SchemaNode): string[] {
  return [path, choices ? `${description} Choices: ${choices.filter(Boolean).join(', ')}.` : description];
}

function rowsBelow(path: string, node: SchemaNode): string[][] {
  const keys = keysOf(node);
  if (!OF_ONE_FORM.includes(path))
    return keys.flatMap(([key, child]) => [rowOf(`${path}.${key}`, child), ...rowsBelow(`${path}.${key}`, child)]);
  return [
    ...keys.map(([key, child]) => rowOf(`${path}.${key}`, child)),
    ...keys.slice(0, 1).flatMap(([, child]) => rowsBelow(`${path}.*`, child)),
  ];
}

export function renderKeyReference(schema: SchemaNode): string {
  const heads = ['Key', 'Meaning'];
  const keys = keysOf(schema);
  const top = table(
    heads,
    keys.map(([key, node]) => rowOf(key, node)),
  );
  const sections = keys.map(([key, node]) => section(2, key, table(heads, rowsBelow(key, node))));
  return `${joinBlocks(['# The keys of a contract', INTRODUCTION, top, ...sections])}\n`;
}
