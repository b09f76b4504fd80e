// No test may run a coding agent that is already on the machine, or read its settings.
import { join } from 'node:path';
import { $, fs } from 'zx';
import { RUNTIMES } from '../lib/runtimes.mjs';

const PROGRAMS = {
  claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: '@openai/codex/bin/codex.js',
  gemini: '@google/gemini-cli/bundle/gemini.js',
};

/** `bin` comes first on the test host's PATH. An agent that the project has not installed is a program that fails. */
export async function coverAgents(bin) {
  for (const [name, path] of Object.entries(PROGRAMS)) {
    const program = join(RUNTIMES, 'node_modules', path);
    fs.ensureSymlinkSync(fs.existsSync(program) ? program : '/bin/false', join(bin, name));
  }
  for (const folder of ['/etc/claude-code', '/etc/codex', '/etc/gemini-cli'].filter(fs.existsSync))
    await $`mount -t tmpfs -o mode=755 tmpfs ${folder}`;
}
