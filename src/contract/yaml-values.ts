// From YAML's tree to plain data, within the bounds, and from a path in that data back to the text.
import { isAlias, isMap, isScalar, isSeq, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import { isMap as isPlainMap } from '../base/json.ts';
import { createMeter } from './bounds.ts';
import { type Problem, quoted } from './problems.ts';

export interface Fault {
  offset: number;
  message: string;
}

/** A number stays as it was written, so that `1.000` is not taken for 1 and a word `0700` keeps its zero. */
function scalarValue({ value, source }: Scalar.Parsed): unknown {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  return String(value) === source ? value : source;
}

export function plainValue(root: ParsedNode | null, text: string, refuse: (faults: Fault[]) => never): unknown {
  const anchors = new Map<string, ParsedNode>();
  const faults = new Map<number, Fault>();
  const report = ({ range: [offset] }: ParsedNode, message: string): void =>
    void faults.set(offset, { offset, message });
  let offset = 0;
  const meter = createMeter((message) => refuse([{ offset, message }]));

  function convertMap(map: YAMLMap.Parsed, depth: number): Record<string, unknown> {
    const entries = new Map<string, unknown>();
    let merged: object[] = [];
    let last: { name: string; start: number; end: number } | undefined;
    for (const { key, value } of map.items) {
      if (!isScalar(key)) {
        report(key ?? map, 'a key must be plain text; put a value that starts with { or [ in quotes');
        continue;
      }
      const name = key.source;
      meter(depth, name);
      if (last && value === null && text.slice(last.end, key.range[0] + 1).match(/^,\d$/)) {
        // In `{ inodes: 1,000 }` YAML ends the value at the comma.
        last.end = key.range[1];
        entries.set(last.name, text.slice(last.start, last.end));
      } else if (name === '<<') {
        const sources = [convert(value, depth + 1)].flat();
        merged = sources.filter(isPlainMap).reverse();
        if (merged.length < sources.length) report(key, '<< merges only maps');
      } else {
        if (entries.has(name)) report(key, `${quoted(name)} is given twice; keep one`);
        entries.set(name, convert(value, depth + 1));
        last = isScalar(value) ? { name, start: value.range[0], end: value.range[1] } : undefined;
      }
    }
    return Object.fromEntries([...merged.flatMap((values) => Object.entries(values)), ...entries]);
  }

  function convert(node: ParsedNode | null, depth: number): unknown {
    if (!node) return null;
    offset = node.range?.[0] ?? offset;
    meter(depth, isScalar(node) ? node.value : undefined);
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (!target)
        report(node, `YAML reads ${quoted(`*${node.source}`)} as an alias that is not defined; put it in quotes`);
      return convert(target ?? null, depth);
    }
    if (node.anchor) anchors.set(node.anchor, node);
    if (isScalar(node)) return scalarValue(node);
    if (isSeq(node)) return node.items.map((item) => convert(item, depth + 1));
    return isMap(node) ? convertMap(node, depth) : null;
  }

  const value = convert(root, 0);
  return faults.size > 0 ? refuse([...faults.values()]) : value;
}

/** Where a problem's path was written, or as much of it as was. */
export function offsetOf(root: ParsedNode | null, { path, atKey }: Problem): number {
  let node = root;
  for (const [index, step] of path.entries()) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.source === step) : undefined;
    const entry = isSeq(node) ? node.items[Number(step)] : undefined;
    const next = atKey && index === path.length - 1 ? pair?.key : (pair?.value ?? pair?.key ?? entry);
    if (!next) break;
    node = next;
  }
  return node?.range?.[0] ?? 0;
}
