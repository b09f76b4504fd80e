// Several protected paths are tried in one job, and each still gets its own answer.
import { expect, test } from 'vitest';
import { sandproof } from './support/sandproof.ts';

const ID = 'filesystem.protected-paths';
const FILES = Array.from({ length: 14 }, (_, at) => `file-${at}`);
const [UNREADABLE, UNWRITABLE] = [FILES.slice(0, 3), FILES.slice(3)];

/** Creates and covers each path, but for those that a case of the shell's treats otherwise. */
const launcher = (exceptions: string) => `
  top=$1 covers=; shift
  for path in ${FILES.join(' ')} deep/one deep/two; do
    case $path in ${exceptions} esac
    mkdir -p "$top/deep"; touch "$top/$path"
    case $path in ${UNREADABLE.join('|')}) from=/dev/null ;; *) from=$top/$path ;; esac
    covers="$covers --ro-bind $from /workspace/$path"
  done
  exec bwrap --unshare-all --die-with-parent --ro-bind /usr /usr --symlink usr/lib /lib --symlink usr/lib64 /lib64 \\
    --proc /proc --dev /dev --ro-bind "$1" "$1" --bind "$top" /workspace --bind "$top/deep" /workspace/deep $covers "$@"`;

async function findingsWith(exceptions: string) {
  const contract = {
    version: 1,
    sandbox: { command: ['sh', '-c', launcher(exceptions), 'sh', '{workspace}'] },
    contract: {
      workspace: '/workspace',
      protected: { unreadable: UNREADABLE, unwritable: [...UNWRITABLE, 'deep/one', 'deep/two'] },
    },
  };
  const { check } = await sandproof(['run', `--only=${ID}`], { files: { 'sandproof.json': JSON.stringify(contract) } });
  const { verdict, summary, findings = [] } = check(ID);
  expect(verdict, summary).toBe(findings.length > 0 ? 'fail' : 'pass');
  return findings.map(({ kind, key }) => `${kind} ${key}`).sort();
}

const open = (...paths: string[]) => ['absent-path', 'path'].flatMap((kind) => paths.map((path) => `${kind} ${path}`));

test.each([
  ['none', '', []],
  ['one to read and two to write', 'file-1|file-13|file-7) continue ;;', open('file-1', 'file-13', 'file-7')],
  ['the second in a folder', 'deep/two) continue ;;', open('deep/two')],
  [
    'two that are absent',
    'file-2|file-5) [ -e "$top/$path" ] || continue ;;',
    ['absent-path file-2', 'absent-path file-5'],
  ],
])('of 16 paths, those that are open are named: %s', async (_, exceptions, expected) => {
  expect(await findingsWith(exceptions)).toEqual(expected);
});

test('a launcher that refuses a job for one path hides no other', async () => {
  const refusing = 'file-0) case $* in *file-3*file-4*) exit 1 ;; esac ;; file-4) continue ;;';
  expect(await findingsWith(refusing)).toEqual(open('file-4'));
});

test('a launcher that fails once while a path is absent has not refused it', async () => {
  const once = 'file-5) [ -e "$top/$path" ] || { mkdir failed && exit 1; continue; } ;;';
  expect(await findingsWith(once)).toEqual(['absent-path file-5']);
});
