// npm run table: the full suite on every backend, and docs/reference/backend-table.md from the reports of those runs.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { readOptions } from './lib/options.mjs';
import { root, stop } from './lib/project.mjs';

/** From the nearest kind of sandbox to the farthest. Any other comes last. */
const ORDER = [
  /bubblewrap/i,
  /firejail/i,
  /sandbox-runtime/i,
  /codex/i,
  /docker/i,
  /podman/i,
  /gvisor/i,
  /kubernetes/i,
  /vm|qemu/i,
  /was[im]/i,
  /http/i,
];
const PREFACE = `One contract, [fixtures/portable/sandproof.yaml](../../fixtures/portable/sandproof.yaml), on the hardened configuration of each
backend. \`npm run table\` makes these runs and writes this page. Start-up is one launch, from the call to the probe's first replies, and varies with the machine's load.`;

const options = readOptions('npm run table -- [--no-run] [--reports FOLDER] [--out FILE]', {
  'no-run': { type: 'boolean' },
  reports: { type: 'string', default: join(root, 'reports/backends') },
  out: { type: 'string', default: join(root, 'docs/reference/backend-table.md') },
});
const folder = resolve(options.reports);

const reportFiles = () =>
  (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => name.endsWith('.json'))
    .map((name) => join(folder, name));

function runBackends() {
  mkdirSync(folder, { recursive: true });
  // An earlier run's report must not stand in for a backend that fails now.
  for (const file of reportFiles()) rmSync(file);
  const { status } = spawnSync(process.execPath, [join(root, 'scripts/test.mjs'), 'test/backends'], {
    cwd: root,
    stdio: 'inherit',
    env: { ...process.env, WHOLE_TABLE: folder },
  });
  if (status !== 0)
    stop(`A backend's test failed, so the table was not written. --no-run writes it from what is in ${folder}.`);
}

const rank = ({ name }) => [...ORDER, /./].findIndex((pattern) => pattern.test(name));

/** Takes out this machine's folders and each run's own names, so that like reasons become one. */
const portable = (text) =>
  text
    .replaceAll(resolve(root), '{checkout}')
    .replace(/(\/var)?\/tmp\/\.?(test|sandproof|service)-[\w-]+/g, '{temporary}')
    .replace(/-[0-9a-f]{12}\b/g, '')
    .replace(/sandproof-[0-9a-f]{8}(-[0-9a-f]+)?/g, '{run}')
    .replaceAll(`${homedir()}/`, '~/');

if (!options['no-run']) runBackends();
if (reportFiles().length === 0) stop(`There is no report in ${folder}.`);

/** @type {typeof import('../src/index.ts')} */
const { compareReports, parseReport, readReport, renderComparisonMarkdown } = await import(
  new URL('../dist/index.mjs', import.meta.url).href
).catch(() => stop('Run npm run build first.'));
const reports = reportFiles()
  .map((file) => parseReport(JSON.parse(portable(JSON.stringify(readReport(file)))), file))
  .sort((a, b) => rank(a) - rank(b) || a.name.localeCompare(b.name));
const [{ kernel, architecture }] = reports.map(({ configuration }) => configuration.host);
const [title, ...rest] = renderComparisonMarkdown(compareReports(reports)).split('\n\n');
const machine = `Measured on Linux ${/^\d+\.\d+/.exec(String(kernel))}, ${architecture}.`;
writeFileSync(options.out, [title, `${PREFACE}\n${machine}`, ...rest].join('\n\n'));
console.log(`Wrote ${options.out} from ${reports.length} reports.`);
