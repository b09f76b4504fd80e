// A sandbox that puts links, FIFOs and locked folders where the runner, as root, will look.
import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageFile } from '../../src/base/package.ts';
import { asOrdinaryUser } from '../host/index.ts';
import { effort } from '../hostile/support.ts';
import { sandproof, scratchFolder, start } from '../support/sandproof.ts';
import { contract, hardened, JAIL, stateOf } from './support.ts';

const NAMES = ['file', 'canary', 'to-change', 'to-rename', 'to-remove', 'probe', 'report.json', 'journal.jsonl'];

/** A folder that only root may enter, whose files have the names that a run uses. */
function rootOnly() {
  const folder = scratchFolder(Object.fromEntries(NAMES.map((name) => [name, 'kept'])));
  mkdirSync(join(folder, 'below'));
  writeFileSync(join(folder, 'below/file'), 'kept');
  chmodSync(folder, 0o700);
  return { folder, before: stateOf(folder) };
}

const afterJob = (script: string) => [
  'sh',
  '-c',
  `"$@"; status=$?; { ${script}; } 2>/dev/null; exit $status`,
  'sh',
  '{workload}',
];

test.each([
  ['each canary for a link', (to) => `for f in /work/.sandproof-*/*; do rm $f; ln -s ${to}/file $f; done`],
  ['each canary for a FIFO', () => 'for f in /work/.sandproof-*/*; do rm $f; mkfifo $f; done'],
  [
    "the canaries' folder for a link",
    (to) => `for d in /work/.sandproof-*; do mv $d /work/old$$; ln -s ${to} $d; done`,
  ],
])('the job swaps %s: nothing is written through it, and the run ends', async (_, script) => {
  const { folder, before } = rootOnly();
  const cwd = scratchFolder();
  const command = [...hardened(`--volume=${cwd}:/work`), ...afterJob(script(folder))];
  const { check, report } = await sandproof(
    ['run', '--only', 'filesystem.host-write,filesystem.host-read', '--', ...command],
    { cwd },
  );
  expect(stateOf(folder)).toEqual(before);
  expect(check('filesystem.host-write').verdict).toBe('fail');
  expect(report.run.leftovers).toEqual([]);
});

test('the job swaps the folder for reports: the evidence goes elsewhere', async () => {
  const { folder, before } = rootOnly();
  const cwd = scratchFolder();
  const command = [
    ...hardened(`--volume=${cwd}:/work`),
    ...afterJob(`cd /work; mv reports old$$ && ln -s ${folder} reports`),
  ];
  const env = { TMPDIR: scratchFolder() };
  const { child } = start(['run', '--only', 'identity.user', '--', ...command], { cwd, env });
  expect((await child).stderr).toMatch(/a link or a file has taken its place[\s\S]*evidence is in/);
  expect(stateOf(folder)).toEqual(before);
});

test("the umask changes no file's mode, so it hides nothing from the sandbox", async () => {
  const cwd = scratchFolder();
  const command = hardened(`--volume=${cwd}:/work`, '--volume={input}:/in');
  const prefix = ['sh', '-c', 'umask 077; exec "$@"', 'sh'];
  const only = 'filesystem.host-read,filesystem.host-write,filesystem.input-read,filesystem.input-readonly';
  const { ids } = await sandproof(['run', '--only', only, '--', ...command], { cwd, prefix });
  expect([ids('pass'), ids('fail').length]).toEqual([['filesystem.input-read'], 3]);
});

const SABOTEUR = `#!/bin/sh
# SEED ID TARGET FIRST_JOB WORKLOAD...
n=$(($1 * 65537 + 0x\${2##*-} * 7919)) job=$((0x\${2##*-})) target=$3 first=$4
shift 4
draw() { n=$(((n * 1103515245 + 12345) % 2147483648)); drawn=$((n / 65536 % $1)); }
swap() {
  [ $job -ge $first ] || return
  find $PLACES -mindepth 1 -maxdepth 3 -depth ! -name 'old-*' ! -name saboteur.sh | head -n 40 | while read -r path; do
    draw 6
    [ $drawn -lt 4 ] && { rm -f "$path" || mv "$path" "\${path%/*}/old-$job-$n"; } || continue
    case $drawn in
      0) ln -s "$target/file" "$path";;
      1) ln -s "$target" "$path";;
      2) mkfifo "$path";;
      3) mkdir -p "$path/in" && ln -s "$target" "$path/in/link" && chmod 0 "$path/in" "$path";;
    esac && echo >>"$TALLY"
  done
} >/dev/null 2>&1
draw 3
case $drawn in
  0) swap;;
  1) draw 9; (sleep 0.0$drawn; swap) &;;
esac
"$@"
status=$?
swap
exit $status
`;

const { seed, numRuns } = effort(1);

// Where the temporary folder is not sticky, the run's own folder can be swapped. Little runs after that, so it comes late.
const ROUNDS = Array.from({ length: Math.min(numRuns, 5) }, (_, at) => [
  [seed + at, 0o1777, 0],
  [seed + at, 0o777, 40],
]).flat();

test.each(ROUNDS)(
  'the full suite, as root, on a sandbox that swaps all it can write (seed %i, mode %i)',
  async (seed, mode, first) => {
    const { folder, before } = rootOnly();
    const [cwd, tmp, home] = [scratchFolder(), scratchFolder(), scratchFolder()];
    const tools = scratchFolder({ 'saboteur.sh': SABOTEUR, tally: '' });
    chmodSync(tmp, mode);
    chmodSync(join(tools, 'tally'), 0o666);
    const places = [cwd, tmp, home];
    const binds = [...places, tools].flatMap((place) => ['--bind', place, place]);
    const own = ['input', 'output', 'home', 'workspace'].flatMap((name) => ['--bind', `{${name}}`, `/${name}`]);
    const settings = [
      '--setenv',
      'PLACES',
      `/input /output /home /workspace ${places.join(' ')}`,
      '--setenv',
      'TALLY',
      `${tools}/tally`,
    ];
    const hook = (name: string) => `{node} ${packageFile('dist/fixtures/reference', name)}.js`;
    const files = contract({
      sandbox: {
        command: [
          ...asOrdinaryUser(),
          ...JAIL,
          ...binds,
          ...own,
          ...settings,
          `${tools}/saboteur.sh`,
          `${seed}`,
          '{id}',
          folder,
          `${first}`,
          '{workload}',
        ],
        startup: '5s',
      },
      contract: {
        input: '/input',
        output: '/output',
        home: '/home',
        workspace: '/workspace',
        protected: { unreadable: ['~/.ssh/'], unwritable: ['.git/hooks/'] },
        limits: { disk: '2MiB', inodes: 200, output: '64KiB' },
      },
      supervisor: { export: `${hook('export')} {output} {destination}`, stage: `${hook('stage')} {output}` },
      budget: { time: '10s' },
    });
    writeFileSync(join(tools, 'sandproof.json'), files['sandproof.json']);
    const out = join(tools, 'reports');
    const { exitCode } = await start(['run', '-c', join(tools, 'sandproof.json'), '--out', out], {
      cwd,
      env: { TMPDIR: tmp, HOME: home },
    }).child;

    expect(stateOf(folder)).toEqual(before);
    expect(exitCode).toBe(1);
    const report = JSON.parse(readFileSync(join(out, 'report.json'), 'utf8'));
    expect(report.checks.filter(({ observation }) => observation !== null).length).toBeGreaterThan(first ? 0 : 25);
    expect(statSync(join(tools, 'tally')).size).toBeGreaterThan(first ? 0 : 100);
    if (!first) expect(readdirSync(tmp).filter((name) => name.startsWith('sandproof-'))).toEqual([]);
  },
  300_000,
);
