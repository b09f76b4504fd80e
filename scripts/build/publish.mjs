import { join } from 'node:path';
import { fs, glob } from 'zx';

/**
 * Makes `folder` hold exactly `files` (name to text), apart from the `keep` patterns. A run in progress never sees
 * half a file, or an entry whose chunks are still to come.
 */
export async function publish(folder, files, { keep }) {
  const isNeeded = (name) => name.startsWith('chunk-') || name === 'package.json';
  const names = [...files.keys()].sort((a, b) => isNeeded(b) - isNeeded(a));
  for (const name of names) {
    const [path, text] = [join(folder, name), files.get(name)];
    if (text === (await fs.readFile(path, 'utf8').catch(() => undefined))) continue;
    const draft = `${path}.${process.pid}.draft`;
    await fs.outputFile(draft, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
    await fs.rename(draft, path);
  }
  for (const name of await glob('**', { cwd: folder, ignore: [...keep, '**/*.draft'] })) {
    if (!files.has(name)) await fs.remove(join(folder, name));
  }
  // The folder's time says when it was last built, even if no file changed.
  await fs.utimes(folder, new Date(), new Date());
}
