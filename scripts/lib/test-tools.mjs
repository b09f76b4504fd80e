// Independent tools that judge sandproof's output in the tests. Debian packages neither.
import { cachedProgram, canInstall, install } from './conda.mjs';
import { findProgram, isExecutable, say } from './project.mjs';

export const TEST_TOOLS = [
  { name: 'cosign', version: '3.0.4', variable: 'COSIGN' },
  { name: 'actionlint', version: '1.7.12', variable: 'ACTIONLINT' },
];

/** Finds or installs each tool, and names it in its variable, from which the test host puts it on PATH. */
export async function provideTestTools() {
  const missing = [];
  for (const { name, version, variable } of TEST_TOOLS) {
    const find = () =>
      [process.env[variable], findProgram(name), cachedProgram(name, version)].filter(Boolean).find(isExecutable);
    if (!find() && canInstall()) await install(name, version).catch((error) => say(error.stderr || error.message));
    const found = find();
    if (found) process.env[variable] = found;
    else {
      delete process.env[variable];
      missing.push(name);
    }
  }
  if (missing.length === 0) return;
  const outcome = process.env.CI ? 'fail' : 'be skipped';
  say(`Tests that need ${missing.join(' or ')} will ${outcome}: put it on PATH, or install micromamba to fetch it.`);
}
