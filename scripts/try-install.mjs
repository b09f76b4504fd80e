// Installs the checkout as the README says, from a fresh clone and from a git URL. It starts no sandbox.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const install = /^npm install .*$/m.exec(readFileSync(join(root, 'README.md'), 'utf8'))?.[0];
if (!install) throw new Error('the README has no npm install line');

const folder = mkdtempSync(join(tmpdir(), 'install-'));
const clone = join(folder, 'clone');

/** @param {string} line @param {string} cwd @param {string} prefix */
const shell = (line, cwd, prefix = folder) =>
  execFileSync('sh', ['-c', line], {
    cwd,
    encoding: 'utf8',
    env: { ...process.env, npm_config_prefix: prefix, PATH: `${prefix}/bin:${process.env.PATH}` },
  });

try {
  mkdirSync(clone);
  shell(`git ls-files -coz --exclude-standard | tar -c --null --ignore-failed-read -T - | tar -x -C "${clone}"`, root);
  shell('git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a', clone);
  for (const [name, source] of Object.entries({ url: `git+file://${clone}`, dot: '.' })) {
    const prefix = join(folder, name);
    mkdirSync(prefix);
    shell(install.replace(/ \.$/, ` "${source}"`), source === '.' ? clone : prefix, prefix);
    if (!shell('sandproof run --reference --plan', prefix, prefix).includes('resources.inodes'))
      throw new Error(`installed from ${source}, sandproof plans no run`);
    console.log(`installed from ${source}`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
