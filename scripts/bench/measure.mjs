// measure.mjs [NAME...]: runs inside the test host. Exits 1 if a target is missed.
import { cpus } from 'node:os';
import { join } from 'node:path';
import { markdownTable } from 'markdown-table';
import { fs, tempdir, YAML } from 'zx';
import { facts } from '../host/common.mjs';
import { root, say, stop } from '../lib/project.mjs';
import { agentSeconds } from './agents.mjs';
import { discoverSeconds } from './discover.mjs';
import { writeEnlarged, writeFleet, writeMounted } from './reports.mjs';
import { median, ratio, time } from './timing.mjs';

const cwd = tempdir();
const CLI = join(root, 'dist/cli.js');
const RECIPE = join(root, 'fixtures/docker');

const sandproof = (...args) => ({ words: [process.execPath, CLI, ...args] });
const NODE = { words: [process.execPath, '-e', '0'] };

function passing(least, ...args) {
  const check = () => {
    const { pass } = fs.readJsonSync(join(cwd, 'reports/report.json')).summary;
    return pass < least && `only ${pass} checks passed`;
  };
  return { ...sandproof('run', ...args), check };
}

const recipe = YAML.parse(
  fs
    .readFileSync(join(RECIPE, 'sandproof.yaml'), 'utf8')
    .replace('- my-image', `- ${facts.busyboxImage}`)
    .replace('- seccomp.json', '- "{here}/seccomp.json"')
    .replaceAll('{here}', RECIPE),
);
recipe.sandbox.command[1] = '2';
recipe.contract.limits.time = '2s';
fs.writeJsonSync(join(cwd, 'docker.json'), recipe);
function withDeadline(seconds) {
  const slow = structuredClone(recipe);
  slow.sandbox.command[1] = String(seconds);
  slow.contract.limits.time = `${seconds}s`;
  return slow;
}
/** The recipe's own line, without its supervisor and its input. */
const LINE = recipe.sandbox.command.slice(2).filter((word) => !word.includes('{input}'));
const BARE = { words: [...LINE, 'true'] };

const note = `process.on('exit', () => require('node:fs').writeFileSync('peak', String(process.resourceUsage().maxRSS)));`;
fs.writeFileSync(join(cwd, 'peak.cjs'), note);
const lastPeak = () => (Number(fs.readFileSync(join(cwd, 'peak'), 'utf8')) * 1024) / 1e6;

function peakMemory() {
  const flood = '[ -e flooded ] || { : >flooded; yes "@sp:0123456789ab:1:1:r:data=x" | head -c 1G; }; exec "$@"';
  const run = ['run', '--only', 'resources.workload', '--', 'sh', '-c', flood, 'sh'];
  const peaks = [1, 2, 3].map(() => {
    fs.removeSync(join(cwd, 'flooded'));
    time({ words: [process.execPath, '--require', './peak.cjs', CLI, ...run] }, cwd);
    return lastPeak();
  });
  return { value: median(peaks), detail: 'resident, in MB' };
}

const timed = (work, yardstick, rounds, repeats) => ratio({ work, yardstick, rounds, repeats }, cwd);
const fleet = (size) => sandproof('merge', writeFleet(join(cwd, `fleet-${size}`), size));
const enlarged = (times, changed) =>
  writeEnlarged(join(cwd, `${changed ? 'new' : 'old'}-${times}.json`), times, changed);
/** The example has failures, and `merge` exits 1 for them. */
const failing = ({ words }) => ({ words: ['sh', '-c', '"$@"; [ $? = 1 ]', 'sh', ...words] });
function mergeMemory() {
  const [node, ...words] = fleet(10_000).words;
  time(failing({ words: [node, '--require', './peak.cjs', ...words] }), cwd);
  return { value: lastPeak(), detail: 'resident, in MB' };
}
const diff = (times) => sandproof('diff', enlarged(times, false), enlarged(times, true));
const mounted = (command, count) =>
  failing(
    sandproof(
      command,
      ...[false, true].map((changed) => writeMounted(join(cwd, `${count}-${changed}.json`), count, changed)),
    ),
  );
const render = (times) => sandproof('render', enlarged(times, false), '--format', 'html');

const quick = (flags, image) => passing(20, '--suite', 'quick', '--', ...LINE.slice(0, -1), ...flags, image);
const withMounts = (count) =>
  quick(
    Array.from({ length: count }, (_, index) => `--tmpfs=/mnt/${index}:size=1m,nr_inodes=100`),
    facts.busyboxImage,
  );

function withFiles(count) {
  const top = tempdir();
  fs.chmodSync(top, 0o755);
  for (let index = 0; index < count; index++) fs.outputFileSync(join(top, 'files', `${index % 1000}`, `${index}`), '');
  time({ words: ['sh', '-c', 'tar -C "$0" -c . | docker import - "$1"', top, `files-${count}`] }, cwd);
  fs.removeSync(top);
  return quick([], `files-${count}`);
}

const TARGETS = {
  quick: [
    '`quick` on hardened Docker, against one `docker run`',
    3,
    () => timed(passing(20, '--suite', 'quick', '--', ...LINE), BARE, 9),
  ],
  docker: [
    '`full` on hardened Docker, against one `docker run`',
    35,
    () => timed(passing(40, '-c', 'docker.json'), BARE, 3, 3),
  ],
  deadline: [
    '`full` with a deadline of 20 s, less that deadline, against one `docker run`',
    30,
    () => {
      fs.writeJsonSync(join(cwd, 'slow.json'), withDeadline(20));
      const { detail } = timed(passing(40, '-c', 'slow.json'), BARE, 1, 9);
      const [whole, bare] = detail.match(/\d+/g).map(Number);
      return { value: (whole - 20_000) / bare, detail };
    },
  ],
  harden: [
    '`harden` on plain `docker run`, against one hardened `docker run`',
    100,
    () =>
      timed(
        sandproof('harden', '--try', 'touch /tmp/result', '--', 'docker', 'run', '--rm', facts.busyboxImage),
        BARE,
        1,
        9,
      ),
  ],
  mounts: ['`quick` with 200 mounts, against 20', 12, () => timed(withMounts(200), withMounts(20), 3)],
  files: [
    '`quick` on an image of 100,000 files, against 10,000',
    12,
    () => timed(withFiles(100_000), withFiles(10_000), 3),
  ],
  claude: ['`agent claude` on its recipe', 30, () => agentSeconds('claude')],
  codex: ['`agent codex` on its recipe', 30, () => agentSeconds('codex')],
  discover: ['`discover` with 200 running containers', 2, () => discoverSeconds(200)],
  help: ['`--help`, against `node -e 0`', 2, () => timed(sandproof('--help'), NODE, 31)],
  memory: ['Peak memory while a sandbox prints 1 GiB', 200, peakMemory],
  merge: ['`merge` of 10,000 reports, against 1,000', 12, () => timed(failing(fleet(10_000)), failing(fleet(1000)), 3)],
  'merge-memory': ['Peak memory of `merge` for 10,000 reports', 300, mergeMemory],
  diff: ['`diff` of reports ten times the size', 12, () => timed(diff(10), diff(1), 5)],
  'diff-mounts': [
    '`diff` of 30,000 changed mounts, against 3,000',
    12,
    () => timed(mounted('diff', 30_000), mounted('diff', 3000), 3),
  ],
  'merge-mounts': [
    '`merge` of two reports with 30,000 mounts, against 3,000',
    12,
    () => timed(mounted('merge', 30_000), mounted('merge', 3000), 3),
  ],
  render: ['`render` of a report ten times the size', 12, () => timed(render(10), render(1), 5)],
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(TARGETS);
const unknown = names.find((name) => !Object.hasOwn(TARGETS, name));
if (unknown) stop(`There is no benchmark "${unknown}". There are: ${Object.keys(TARGETS).join(', ')}.`, 2);

const rows = names.map((name) => {
  const [work, most, measure] = TARGETS[name];
  say(`Measuring ${name}`);
  const { value, detail } = measure();
  if (value > most) process.exitCode = 1;
  return [work, String(most), value.toFixed(value < 100 ? 1 : 0), value > most ? 'missed' : 'met', detail];
});
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}\n`);
console.log(markdownTable([['Work', 'At most', 'Measured', '', 'Medians'], ...rows]));
