import { createRequire } from 'node:module';
import { join } from 'node:path';
import standaloneCode from 'ajv/dist/standalone/index.js';
import { root } from '../lib/project.mjs';
import { bundle } from './bundle.mjs';

/** Runs a TypeScript module here and now, and returns its exports. */
async function evaluate(path) {
  // The standalone generator recognises only objects from its own copy of ajv.
  const [{ code }] = await bundle(path, { external: [/^ajv($|\/)/], codeSplitting: false });
  const module = { exports: {} };
  new Function('module', 'exports', 'require', '__filename', code)(module, module.exports, createRequire(path), path);
  return module.exports;
}

/** Replaces each validator.ts of src/ by the code that ajv generates, so that ajv's compiler does not ship. */
export const precompiledValidators = {
  name: 'precompiled-validators',
  load: {
    filter: { id: /validator\.ts$/ },
    async handler(path) {
      if (!path.startsWith(join(root, 'src/'))) return null;
      const { ajv, validate, schema } = (await evaluate(path)).validator;
      const code = `${standaloneCode.default(ajv, validate)};export const validator = { validate, schema: ${JSON.stringify(schema)} };`;
      return { code, moduleType: 'js' };
    },
  },
};

/** Replaces src/runner/suites.ts by the suites that it reads. */
export const embeddedSuites = {
  name: 'embedded-suites',
  load: {
    filter: { id: /\/src\/runner\/suites\.ts$/ },
    handler: async (path) => `export const SUITES = ${JSON.stringify((await evaluate(path)).SUITES)};`,
  },
};

/** Gives the files below each `importer` the `code` in place of the module `name`. */
function replacing(plugin, parts) {
  const prefix = `\0${plugin}:`;
  return {
    name: plugin,
    resolveId: {
      filter: { id: parts.map(({ name }) => new RegExp(`^${name.replaceAll('.', '\\.')}$`)) },
      handler(name, importer) {
        const index = parts.findIndex((part) => part.name === name && importer?.includes(part.importer));
        return index < 0 ? null : prefix + index;
      },
    },
    load: { filter: { id: new RegExp(`${plugin}:\\d+$`) }, handler: (id) => parts[id.slice(prefix.length)].code },
  };
}

function throwing(feature, member) {
  const message = JSON.stringify(`${feature} is not part of sandproof's Docker client.`);
  return `module.exports${member ? `.${member}` : ''} = () => { throw new Error(${message}); };`;
}

/** Keeps dockerode's native and large dependencies (ssh2, gRPC, protobuf) out. Using one of them throws. */
export const slimDockerode = replacing('slim-dockerode', [
  { importer: '/docker-modem/lib/', name: './ssh', code: throwing('Reaching an engine over SSH') },
  { importer: '/dockerode/lib/', name: './session', code: throwing('A BuildKit session') },
  { importer: '/dockerode/lib/', name: './buildkit', code: throwing('BuildKit progress', 'followProgress') },
  { importer: '/dockerode/lib/', name: 'tar-fs', code: throwing('Packing a build context', 'pack') },
  { importer: '/docker-modem/lib/', name: 'readable-stream', code: "module.exports = require('node:stream');" },
]);

/** commander loads child_process, and with it all of Node's networking, for a kind of subcommand that we do not have. */
export const slimCommander = replacing('slim-commander', [
  { importer: '/commander/lib/', name: 'node:child_process', code: 'module.exports = {};' },
]);
