// Installs the checkout as the README and the GitLab example say, on npm 10 to 12. It starts no sandbox.
// Each way is tried with one npm, or with --all with every one.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { cachedProgram, install as installFromConda } from './lib/conda.mjs';
import { isExecutable } from './lib/project.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
/** @param {string} file @param {RegExp} pattern */
function lineOf(file, pattern) {
  const line = pattern.exec(readFileSync(join(root, file), 'utf8'))?.[0];
  if (!line) throw new Error(`${file} has no line like ${pattern}`);
  return line;
}
const [INSTALL, CI] = [lineOf('README.md', /^npm install .*$/m), lineOf('examples/ci/gitlab.yml', /npm ci.*$/m)];

const folder = mkdtempSync(join(tmpdir(), 'install-'));
const clone = join(folder, 'clone');
const URL_OF_CLONE = `git+file://${clone}`;

/** @param {string} line @param {string} cwd @param {string} prefix */
const shell = (line, cwd, prefix = folder) =>
  execFileSync('sh', ['-c', line], {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, npm_config_prefix: prefix, PATH: `${prefix}/tools:${prefix}/bin:${process.env.PATH}` },
  });

/** Each gives the command that then runs sandproof. @type {Record<string, (prefix: string) => string>} */
const WAYS = {
  'a clone': (prefix) => {
    shell(INSTALL, clone, prefix);
    return 'sandproof';
  },
  'a git URL': (prefix) => {
    shell(INSTALL.replace(/ \.$/, ` "${URL_OF_CLONE}"`), prefix, prefix);
    return 'sandproof';
  },
  'a devDependency': (prefix) => {
    writeFileSync(join(prefix, 'package.json'), JSON.stringify({ devDependencies: { sandproof: URL_OF_CLONE } }));
    shell(`npm install --package-lock-only --ignore-scripts --allow-git=root && ${CI}`, prefix, prefix);
    return 'npx --no-install sandproof';
  },
};
const EVERY = Object.keys(WAYS).flatMap((way) => ['10', '11', '12'].map((npm) => [way, npm]));
const trials = process.argv.includes('--all')
  ? EVERY
  : [
      ['a clone', '10'],
      ['a git URL', '12'],
    ];

/** npm 12 needs a later Node. @param {string} prefix @param {string} major */
async function provideNpm(prefix, major) {
  mkdirSync(join(prefix, 'tools'), { recursive: true });
  const own = join(folder, `npm-${major}`);
  shell(`npm install --prefix "${own}" --no-audit --no-fund npm@${major}`, folder);
  for (const name of ['npm', 'npx']) symlinkSync(join(own, 'node_modules/.bin', name), join(prefix, 'tools', name));
  if (major !== '12') return;
  const node = cachedProgram('nodejs', '24.16.0', 'node');
  if (!isExecutable(node)) await installFromConda('nodejs', '24.16.0');
  symlinkSync(node, join(prefix, 'tools/node'));
}

try {
  mkdirSync(clone);
  shell(`git ls-files -coz --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "${clone}"`, root);
  shell('git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a', clone);
  for (const [index, [way = '', major = '']] of trials.entries()) {
    const prefix = join(folder, String(index));
    await provideNpm(prefix, major);
    shell('git clean -dfxq', clone);
    if (!shell(`${WAYS[way]?.(prefix)} run --reference --plan`, prefix, prefix).includes('resources.inodes'))
      throw new Error(`installed from ${way} by npm ${major}, sandproof plans no run`);
    console.log(`installed from ${way} by npm ${major}`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
