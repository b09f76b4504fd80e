// Bundles the command, the library and the fixtures into dist/.
import { join } from 'node:path';
import { glob } from 'zx';
import { bundle } from './build/bundle.mjs';
import { codeSplitting } from './build/chunks.mjs';
import { declarations } from './build/declarations.mjs';
import { licences } from './build/licences.mjs';
import { embeddedSuites, precompiledValidators, slimCommander, slimDockerode } from './build/plugins.mjs';
import { publish } from './build/publish.mjs';
import { sourceProbes } from './build/source-probes.mjs';
import { readOptions } from './lib/options.mjs';
import { root, stop } from './lib/project.mjs';

const options = readOptions('npm run build -- [--no-types]', { 'no-types': { type: 'boolean' } });
const plugins = [embeddedSuites, precompiledValidators, slimCommander, slimDockerode];

const fixtures = (await glob('fixtures/**/*.main.ts', { cwd: root })).sort();
/** One file each, which starts sooner and can be copied alone. */
const programs = {
  'range-agent': 'src/host/range-agent.ts',
  'agent-launcher': 'src/backends/agent/launcher/main.ts',
  'module-runner': 'src/session/hooks/module-runner.ts',
  ...Object.fromEntries(fixtures.map((source) => [source.replace(/\.main\.ts$/, ''), source])),
};

const bundles = await Promise.all([
  // Chunks lie beside the entries, so import.meta.url is in dist/ for every module of src/.
  bundle(
    { cli: 'src/cli/main.ts', index: 'src/index.ts', stage: 'src/runner/stage/inside.ts' },
    { plugins, codeSplitting, chunkFileNames: 'chunk-[hash].js' },
  ),
  ...Object.entries(programs).map(([name, source]) => bundle({ [name]: source }, { plugins, codeSplitting: false })),
]).catch((error) => stop(`The build failed: ${error.message}`));
const chunks = bundles.flat().filter((one) => one.type === 'chunk');

const { exports } = chunks.find(({ fileName }) => fileName === 'index.js');
/** @type {[name: string, text: string][]} */
const texts = [
  ['package.json', '{ "type": "commonjs" }\n'],

  [
    'index.mjs',
    `import { createRequire } from 'node:module';
export const { ${exports.join(', ')} } = createRequire(import.meta.url)('./index.js');\n`,
  ],
  ['THIRD-PARTY-LICENSES.txt', await licences(chunks)],
  ...(await sourceProbes()),
];
const files = new Map(texts);
for (const { fileName, code } of chunks)
  files.set(fileName, fileName === 'cli.js' ? `#!/usr/bin/env node\n${code}` : code);
if (!options['no-types']) {
  files.set('types/package.json', '{ "type": "module" }\n');
  for (const [name, text] of await declarations()) files.set(join('types', name), text);
}

await publish(join(root, 'dist'), files, { keep: options['no-types'] ? ['types/**'] : [] });
