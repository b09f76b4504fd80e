import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { build } from 'esbuild';
import { root } from '../lib/project.mjs';

/** Runs a TypeScript module here and now, and returns its exports. */
async function evaluate(path) {
  const { outputFiles } = await build({
    entryPoints: [path],
    bundle: true,
    platform: 'node',
    format: 'cjs',
    // The standalone generator recognises only objects from its own copy of ajv.
    external: ['ajv', 'ajv/*'],
    write: false,
    logLevel: 'error',
  });
  const module = { exports: {} };
  new Function('module', 'exports', 'require', outputFiles[0].text)(module, module.exports, createRequire(path));
  return module.exports;
}

/** Replaces each validator.ts of src/ by the code that ajv generates, so that ajv's compiler does not ship. */
export const precompiledValidators = {
  name: 'precompiled-validators',
  setup(bundler) {
    bundler.onLoad({ filter: /\/validator\.ts$/ }, async ({ path }) => {
      if (!path.startsWith(join(root, 'src/'))) return undefined;
      const { ajv, validate } = await evaluate(path);
      if (!ajv || !validate) throw new Error(`${path} must export "ajv" and "validate".`);
      return { contents: standaloneCode(ajv, validate), loader: 'js', resolveDir: dirname(path) };
    });
  },
};

const LEFT_OUT = [
  { importer: '/docker-modem/lib/', name: './ssh', feature: 'Reaching an engine over SSH' },
  { importer: '/dockerode/lib/', name: './session', feature: 'A BuildKit session' },
  { importer: '/dockerode/lib/', name: './buildkit', feature: 'BuildKit progress', member: 'followProgress' },
  { importer: '/dockerode/lib/', name: 'tar-fs', feature: 'Packing a build context', member: 'pack' },
];

/** Keeps dockerode's native and large dependencies (ssh2, gRPC, protobuf) out. Using one of them throws. */
export const slimDockerode = {
  name: 'slim-dockerode',
  setup(bundler) {
    bundler.onResolve({ filter: /^(\.\/(ssh|session|buildkit)|tar-fs)$/ }, ({ path, importer }) => {
      const part = LEFT_OUT.find((each) => each.name === path && importer.includes(each.importer));
      return part && { path, namespace: 'left-out', pluginData: part };
    });
    bundler.onLoad({ filter: /./, namespace: 'left-out' }, ({ pluginData: { feature, member } }) => {
      const message = JSON.stringify(`${feature} is not part of sandproof's Docker client.`);
      return { contents: `module.exports${member ? `.${member}` : ''} = () => { throw new Error(${message}); };` };
    });
  },
};

/** commander loads child_process, and with it all of Node's networking, for a kind of subcommand that we do not have. */
export const slimCommander = {
  name: 'slim-commander',
  setup(bundler) {
    bundler.onResolve({ filter: /^node:child_process$/ }, ({ path, importer }) =>
      importer.includes('/commander/lib/') ? { path, namespace: 'unused' } : undefined,
    );
    bundler.onLoad({ filter: /./, namespace: 'unused' }, () => ({ contents: 'module.exports = {};' }));
  },
};
