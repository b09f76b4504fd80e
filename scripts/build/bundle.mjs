// One run of the bundler, in memory.
import { rolldown } from 'rolldown';
import { root } from '../lib/project.mjs';

/**
 * The chunks. They are CommonJS, since Node loads that in half the time of ES modules.
 * @param {import('rolldown').InputOption} input
 * @param {import('rolldown').OutputOptions & { plugins?: any[], external?: RegExp[] }} options
 */
export async function bundle(input, { plugins = [], external = [], ...output } = {}) {
  const build = await rolldown({
    input,
    cwd: root,
    platform: 'node',
    plugins,
    external,
    transform: { target: 'node20' },
    checks: { pluginTimings: false },
  });
  try {
    return (await build.generate({ format: 'cjs', strict: true, comments: false, ...output })).output;
  } finally {
    await build.close();
  }
}
