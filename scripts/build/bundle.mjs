// One run of the bundler, in memory.
import { rolldown } from 'rolldown';
import { root } from '../lib/project.mjs';

/** The chunks. They are CommonJS, since Node loads that in half the time of ES modules. */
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
    const settings = { format: 'cjs', strict: true, comments: false, ...output };
    return (await build.generate(settings)).output;
  } finally {
    await build.close();
  }
}
