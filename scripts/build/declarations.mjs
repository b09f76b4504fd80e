import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import { $, fs, tempdir } from 'zx';
import { root, stop } from '../lib/project.mjs';

const ENTRY = 'src/index.d.ts';
const IMPORT = /(\bfrom |\bimport\(|^import )(['"])([^'"\n]+)\2/gm;

/** Adds `name` and all that it imports to `found`, with imports spelled as every consumer's compiler accepts. */
async function collect(folder, name, found) {
  if (found.has(name)) return;
  const imported = [];
  const text = await fs.readFile(join(folder, name), 'utf8');
  const rewrite = (whole, keyword, quote, specifier, offset) => {
    const inComment = /^\s*(\*|\/\*|\/\/)/.test(text.slice(text.lastIndexOf('\n', offset) + 1, offset));
    if (inComment || isBuiltin(specifier)) return whole;
    if (!specifier.startsWith('.')) {
      throw new Error(`The public types reach "${specifier}" through ${name}, but users do not have that package.`);
    }
    imported.push(posix.join(posix.dirname(name), specifier.replace(/\.ts$/, '.d.ts')));
    return `${keyword}${quote}${specifier.replace(/\.ts$/, '.js')}${quote}`;
  };
  found.set(name, text.replace(IMPORT, rewrite));
  for (const each of imported) await collect(folder, each, found);
}

/** The declaration files that the library's entry needs, as a map from name to text. */
export async function declarations() {
  const found = new Map();
  if (!(await fs.pathExists(join(root, 'src/index.ts')))) return found;
  const folder = tempdir();
  let problem;
  try {
    const tsc = join(root, 'node_modules/typescript/bin/tsc');
    await $({ cwd: root, quiet: true })`${process.execPath} ${tsc} --project tsconfig.build.json --outDir ${folder}`;
    await collect(folder, ENTRY, found);
  } catch (error) {
    problem = error.stdout || error.message;
  }
  await fs.remove(folder);
  return problem ? stop(problem) : found;
}
