// Bundles the command, the library and the fixtures into dist/.
import { join, relative } from 'node:path';
import { build } from 'esbuild';
import { glob } from 'zx';
import { declarations } from './build/declarations.mjs';
import { licences } from './build/licences.mjs';
import { precompiledValidators, slimCommander, slimDockerode } from './build/plugins.mjs';
import { publish } from './build/publish.mjs';
import { readOptions } from './lib/options.mjs';
import { root, stop } from './lib/project.mjs';

const ENTRIES = {
  'src/cli/main.ts': 'cli',
  'src/index.ts': 'index',
  'src/witnesses/range-agent.ts': 'range-agent',
  'src/hooks/module-runner.ts': 'module-runner',
};
// Bundled CommonJS packages call require() for Node's own modules.
const BANNER = `import { createRequire as __createRequire } from 'node:module';
const require = __createRequire(import.meta.url);`;

const options = readOptions('npm run build -- [--no-types]', { 'no-types': { type: 'boolean' } });
const dist = join(root, 'dist');

async function bundle(patterns, nameOf, settings) {
  const sources = (await glob(patterns, { cwd: root })).sort();
  return build({
    absWorkingDir: root,
    entryPoints: sources.map((source) => ({ in: source, out: nameOf(source) })),
    outdir: dist,
    bundle: true,
    splitting: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    banner: { js: BANNER },
    legalComments: 'none',
    metafile: true,
    write: false,
    logLevel: 'warning',
    plugins: [precompiledValidators, slimCommander, slimDockerode],
    ...settings,
  }).catch((error) => stop(error.errors ? 'The build failed.' : error.stack));
}

const bundles = await Promise.all([
  // Chunks lie beside the entries, so import.meta.url is in dist/ for every module of src/.
  bundle(Object.keys(ENTRIES), (source) => ENTRIES[source], { chunkNames: 'chunk-[hash]' }),
  // One file each, which starts sooner and can be copied alone.
  bundle(['fixtures/**/*.main.ts'], (source) => source.replace(/\.main\.ts$/, ''), { splitting: false }),
]);

const files = new Map(
  bundles.flatMap((each) => each.outputFiles).map((file) => [relative(dist, file.path), file.text]),
);
const command = files.get('cli.js');
if (command !== undefined && !command.startsWith('#!')) files.set('cli.js', `#!/usr/bin/env node\n${command}`);
files.set('THIRD-PARTY-LICENSES.txt', await licences(bundles.map((each) => each.metafile)));
if (!options['no-types']) for (const [name, text] of await declarations()) files.set(join('types', name), text);

await publish(dist, files, { keep: options['no-types'] ? ['types/**'] : [] });
