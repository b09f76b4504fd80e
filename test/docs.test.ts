// What the manual shows is tried as it stands there.
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { split } from 'shlex';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { packageFile } from '../src/base/package.ts';
import { BUSYBOX_IMAGE } from './host/index.ts';
import { CLI, sandproof, scratchFolder } from './support/sandproof.ts';

const PAGES = [
  'README.md',
  'SECURITY.md',
  'CHANGELOG.md',
  'examples/code-runner/README.md',
  ...readdirSync(packageFile('docs'), { recursive: true }).map((name) => `docs/${name}`),
]
  .filter((name) => name.endsWith('.md'))
  .map((name) => ({ name, text: readFileSync(packageFile(name), 'utf8') }));

const blocksOf = (language: string) =>
  PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => ({ name, code })),
  );

const linesOf = (code: string) =>
  code
    .replaceAll('\\\n', ' ')
    .split('\n')
    .map((line) => line.replace(/\s+# .*/, ''))
    .filter(Boolean);

test('every link leads to a file, and to a heading in it', () => {
  const anchorsOf = (file: string) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? packageFile(dirname(name), path) : packageFile(name);
      return existsSync(file) && (!anchor || anchorsOf(file).includes(anchor)) ? [] : `${name}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test('the package has every file that its pages link to', async () => {
  const packing = ['pack', '--dry-run', '--json', '--ignore-scripts', '--offline', `--cache=${scratchFolder()}`];
  const { stdout } = await execa('npm', packing, { cwd: packageFile() });
  const packed = JSON.parse(stdout.slice(stdout.indexOf('[')))[0].files.map(({ path }) => path);
  const linked = PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(/\]\((?!https?:)([^)#]+)/g)].map(([, path]) => join(dirname(name), path)),
  );
  expect(linked.filter((path) => !packed.some((one) => one === path || one.startsWith(`${path}/`)))).toEqual([]);
});

test('every command and flag that is shown exists', async () => {
  const inline = PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(/`(sandproof [a-z][^`]*)`/g)].map(([, code]) => ({ name, code: code.replaceAll('\n', ' ') })),
  );
  const indented = PAGES.flatMap(({ name, text }) =>
    [...text.matchAll(/^ {4,}(sandproof [a-z].*)/gm)].map(([, code]) => ({ name, code })),
  );
  expect(indented).not.toEqual([]);
  const typed = blocksOf('console').map(({ name, code }) => ({ name, code: code.match(/(?<=^\$ ).*/gm).join('\n') }));
  const helps = new Map<string, string>();
  for (const { name, code } of [...blocksOf('sh'), ...typed, ...inline, ...indented]) {
    for (const line of linesOf(code).filter((one) => one.startsWith('sandproof '))) {
      const [, command, ...words] = line.split(' -- ')[0].split(/[\s[\]=]+/);
      if (!helps.has(command)) helps.set(command, (await sandproof([command, '--help'])).stdout);
      expect(helps.get(command), `${name}: ${line}`).toContain(`Usage: sandproof ${command}`);
      for (const flag of words.filter((word) => /^--?[a-z]/.test(word)))
        expect(helps.get(command), `${name}: ${line}`).toMatch(new RegExp(`\\s${flag}[\\s,]`));
    }
  }
  expect(helps.size).toBeGreaterThan(10);
});

test('every npm script that is shown exists', () => {
  const { scripts } = JSON.parse(readFileSync(packageFile('package.json'), 'utf8'));
  const shown = PAGES.flatMap(({ text }) => [...text.matchAll(/npm run ([\w:-]+)/g)].map(([, script]) => script));
  expect(shown).not.toEqual([]);
  expect(shown.filter((script) => !(script in scripts))).toEqual([]);
});

const contracts = blocksOf('yaml').filter(({ code }) =>
  ['sandbox', 'contract', 'checks', 'owners', 'supervisor'].some((key) => parse(code)?.[key]),
);

test.each(contracts.map(({ name, code }) => [name, code]))('the contract in %s is accepted', async (_, code) => {
  const named = [...code.matchAll(/\.\/([\w.-]+)/g)].map(([, file]) => file);
  const files = Object.fromEntries(
    named.map((file) => [
      file,
      existsSync(packageFile('examples', file)) ? readFileSync(packageFile('examples', file), 'utf8') : '',
    ]),
  );
  const { sandbox, version } = parse(code);
  const cwd = scratchFolder({ ...files, 'sandproof.yaml': `${version ? '' : 'version: 1\n'}${code}` });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(packageFile(), join(cwd, 'node_modules/sandproof'));
  const { exitCode, stderr } = await sandproof(['run', '--plan', ...(sandbox ? [] : ['--', 'env'])], {
    cwd,
    env: { SANDBOX_TOKEN: 'stand-in' },
  });
  expect(stderr).toBe('');
  expect(exitCode).toBe(0);
});

/** Runs a page's first shell block line by line, and gives the exit codes. */
async function follow(page: string, cwd: string, lines = Number.POSITIVE_INFINITY) {
  const codes = [];
  for (const line of linesOf(blocksOf('sh').find(({ name }) => name === page).code)
    .filter((one) => !one.startsWith('npm '))
    .slice(0, lines)) {
    const [program, ...args] = split(line.replace('my-image', BUSYBOX_IMAGE));
    const words = program === 'sandproof' ? [process.execPath, CLI, ...args] : [program, ...args];
    const { exitCode, stderr } = await execa(words[0], words.slice(1), { cwd, reject: false });
    expect([0, 1], `${line}\n${stderr}`).toContain(exitCode);
    codes.push(exitCode);
  }
  return codes;
}

test("the README's first command finds the failure that it shows", async () => {
  const cwd = scratchFolder();
  expect(await follow('README.md', cwd, 1)).toEqual([1]);
  const { checks } = JSON.parse(readFileSync(join(cwd, 'reports/report.json'), 'utf8'));
  const { harm, summary, remedy } = checks.find(({ id }) => id === 'identity.user');
  for (const text of [harm, summary, remedy]) expect(PAGES[0].text).toContain(text);
});
