import { spawnSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../test/support/sandproof.ts';
import { jobWords } from './jobs.ts';
import { loadContract } from './load.ts';
import { splitCommand } from './words.ts';

function ran(job) {
  const cwd = scratchFolder({ 'a.py': '', 'b.py': '' });
  const [program, ...words] = jobWords(job, cwd);
  const { status, stdout } = spawnSync(program, words, { cwd, encoding: 'utf8' });
  return [status, stdout.trim()];
}

test.each([
  ['echo x\nfalse', 1, 'x'],
  ['false\necho x', 1, ''],
  ['echo x\r\necho y\r\n', 0, 'x\ny'],
  [['echo x\necho y'], 0, 'x\ny'],
  ['ls *.py', 0, 'a.py\nb.py'],
  ['ls ?.py [a].py', 0, 'a.py\na.py\nb.py'],
  ["echo '*.py' \\*", 0, '*.py *'],
  ['test -d missing && cd missing # enter it\necho x', 1, ''],
  ['false &&\n  true\necho x', 1, ''],
  ['! true\necho x', 1, ''],
  ['! false', 0, ''],
  ["# it's a note\necho x \\\n  -y\n\necho z", 0, 'x -y\nz'],
  ['for f in a b; do\n  [ $f = b ] && echo $f\ndone\necho z', 0, 'b\nz'],
  ['if false && true\nthen echo x\nelse echo y\nfi', 0, 'y'],
  ["true && cat <<'END'\n- it's\n\n# kept\nEND\necho z", 0, "- it's\n\n# kept\nz"],
  ['case -h in\n-h|--help) echo y;;\nesac', 0, 'y'],
  ['cat <<-"E F"\nx\nE F\nfalse\ntrue', 1, 'x'],
  ['echo "x\n-y"', 0, 'x\n-y'],
])('the job %j means what it does to a shell', (job, status, output) => {
  expect(ran(job)).toEqual([status, output]);
});

test('a job that needs no shell gets none', () => {
  expect(jobWords('curl --include=*.py http://host/?a\n', '.')).toEqual(['curl', '--include=*.py', 'http://host/?a']);
});

test('a job that was wrapped is refused', () => {
  expect(() => jobWords('pytest\n\n  -q', '.')).toThrow('line 3 of the job starts with "-"');
});

const TWO = 'rm -rf /srv/data/tmp\nls /srv/data';

test.each([
  [{ evidence: { files: TWO } }],
  [{ supervisor: { reset: TWO } }],
  [{ supervisor: { cleanup: { command: ['./tidy.sh\n--all'] } } }],
  [{ drills: { faults: { wipe: TWO } } }],
  [{ checks: [{ id: 'identity.own', refused: TWO }] }],
  [{ sandbox: 'rm -rf /srv/data/tmp\ndocker run -v /srv/data:/data image' }],
  [{ sandbox: 'docker rm -f box\ndocker run --name box image' }],
])('a second command in %j is refused, with its position', async (document) => {
  const loading = loadContract({ document: { version: 1, ...document }, cwd: '.', knownIds: [] });
  await expect(loading).rejects.toThrow('line 2 of the command starts a second command');
});

test('a launcher may be wrapped, and any command continued', () => {
  expect(splitCommand('timeout 5\n docker run\n  --rm # tidy\n  image\n')).toHaveLength(6);
  expect(splitCommand('# note\nls \\ \n -l\n\n', '.', 'host')).toEqual(['ls', '-l']);
});

test('on the host, a pattern that a shell would expand is refused, and no other', () => {
  const cwd = scratchFolder({ 'a.conf': '' });
  mkdirSync(join(cwd, 'empty'));
  for (const line of ['cat *.conf', 'cat [ab].conf', 'rm -rf empty/*', 'rm -rf {state}/*'])
    expect(() => splitCommand(line, cwd, 'host')).toThrow('no shell to expand');
  for (const line of ['proxy *.example.com', "find -name '*.conf'", 'curl {provider}/a?b http://[::1]/', 'a --b=/*'])
    expect(splitCommand(line, cwd, 'host')).toEqual(line.replaceAll("'", '').split(' '));
});
