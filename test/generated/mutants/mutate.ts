// Programs of the reference with one dropped statement or one flipped condition.
import { readFileSync } from 'node:fs';
import { rolldown } from 'rolldown';
import { parseAst } from 'rolldown/parseAst';
import { packageFile } from '../../../src/base/package.ts';

export interface Mutant {
  /** Below fixtures/reference. */
  file: string;
  /** The file, the kind of change and the code that it meets. It does not depend on line numbers. */
  name: string;
  text: string;
}

const COMPARISONS = ['===', '!==', '<', '>', '<=', '>='];

function* nodesIn(node, parent = null) {
  if (node?.type) yield [node, parent];
  for (const child of Object.values(node ?? {}))
    if (typeof child === 'object') yield* nodesIn(child, node.type ? node : parent);
}

/** What may take the node's place. */
function changeOf(node, parent, code: string): [how: string, now: string] | null {
  const isStatement = node.type === 'ExpressionStatement' || (node.type === 'IfStatement' && !node.alternate);
  if (isStatement && parent.type === 'BlockStatement') return ['drop', ';'];
  if (node.type === 'Literal' && /^[\da-f.:]+\/\d+$/.test(node.value)) return ['drop', '...[]'];
  const isCondition = parent?.test === node || (parent?.type === 'LogicalExpression' && parent.operator !== '??');
  const isComparison = node.type === 'BinaryExpression' && COMPARISONS.includes(node.operator);
  return (isCondition && node.type !== 'LogicalExpression') || isComparison ? ['flip', `!(${code})`] : null;
}

export function mutantsOf(file: string): Mutant[] {
  const source = readFileSync(packageFile('fixtures/reference', file), 'utf8');
  const seen = new Map();
  return [...nodesIn(parseAst(source, { lang: 'ts' }))].flatMap(([node, parent]) => {
    const code = source.slice(node.start, node.end);
    const [how, now] = changeOf(node, parent, code) ?? [];
    if (!how) return [];
    const name = `${file}: ${how} ${code.replace(/\s+/g, ' ').slice(0, 70)}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    const text = source.slice(0, node.start) + now + source.slice(node.end);
    return { file, name: seen.get(name) > 1 ? `${name} (${seen.get(name)})` : name, text };
  });
}

/** Writes each program to the folder, as the build would. */
export async function build({ file, text }: Mutant, programs: string[], folder: string) {
  const load = (id) => (id === packageFile('fixtures/reference', file) ? text : null);
  for (const program of programs) {
    const input = packageFile('fixtures/reference', `${program}.main.ts`);
    const bundle = await rolldown({ input, platform: 'node', plugins: [{ name: 'mutant', load }], logLevel: 'silent' });
    await bundle.write({ file: `${folder}/${program}.mjs`, codeSplitting: false });
    await bundle.close();
  }
}
