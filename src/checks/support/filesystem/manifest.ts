// The file in which a job tells the exporter its paths.
import { posix } from 'node:path';
import { isWithin, parentsOf } from '../../../base/paths.ts';
import { type Step, step } from '../../../probe/steps.ts';
import type { Context, Sandbox } from '../../views.ts';

/** The paths in the output, other than folders, that the steps make. */
function pathsMadeBy(steps: Step[], top: string): string[] {
  const made = steps.flatMap(({ name, args }) => {
    if (name === 'symlink') return String(args[1]);
    return ['write', 'generate', 'resize', 'fifo'].includes(name) && typeof args[0] === 'string' ? args[0] : [];
  });
  // A name that would need quoting could only make the list unreadable.
  const plain = made.filter((path) => isWithin(path, top)).map((path) => posix.relative(top, path));
  return [...new Set(plain)].filter((path) => !/["'\\\n]/.test(path));
}

/** Steps that list the paths, by default those that `steps` make. None if the contract has no manifest. */
export function manifestSteps({ terms }: Context, sandbox: Sandbox, steps: Step[], paths?: string[]): Step[] {
  if (!terms.manifest) return [];
  const { file, text, entry, separator } = terms.manifest;
  const entries = (paths ?? pathsMadeBy(steps, sandbox.inside('output'))).map((path) =>
    entry.replaceAll('{path}', () => path),
  );
  const content = text.replaceAll('{paths}', () => entries.join(separator));
  return [
    ...parentsOf(file).map((parent) => step.mkdir(sandbox.inside('output', parent))),
    step.create(sandbox.inside('output', file), content),
  ];
}
