// How the command is cut into files. Each costs time to find and load, and what a command does not need costs time to parse.
import { join } from 'node:path';
import { root } from '../lib/project.mjs';

/** A chunk of what `entry` imports at once, less what an earlier group has taken. */
function neededBy(entry, priority) {
  let needed;
  const closure = (context) => {
    const found = new Set([join(root, entry)]);
    for (const id of found) for (const imported of context.getModuleInfo(id)?.importedIds ?? []) found.add(imported);
    found.delete(join(root, entry));
    return found;
  };
  const name = (id, context) => {
    needed ??= closure(context);
    return needed.has(id) ? entry : null;
  };
  return { name, priority };
}

/** `--help` loads the first, and `run` both. */
export const codeSplitting = { groups: [neededBy('src/cli/main.ts', 2), neededBy('src/cli/run.ts', 1)] };
