import { statSync } from 'node:fs';
import { execa } from 'execa';
import { type Kind, replacing } from '../kind.ts';

/** A supervisor in bash. It has the job's output on descriptor 3, and `late` tells whether the time is up. */
function supervising(name: string, loop: string, job: string, known = false): Kind {
  return {
    name,
    check: 'resources.deadline',
    only: 'bubblewrap',
    known,
    parts: ['supervisor', 'around', 'output'],
    build(box, weak) {
      const start = `end=$((\${EPOCHREALTIME/./} + ${box.seconds}000000)); late() { [ \${EPOCHREALTIME/./} -gt $end ]; }
exec 3< <(exec "$@" 2>&1); pid=$!; exec 9<&-`;
      if (weak) box.supervisor = [box.script('supervise.sh', `${start}\n${loop}\nwait $pid`)];
      return async () => (await box.start(`${job}; sleep ${box.seconds + 1}; exit 42`)).exitCode === 42;
    },
  };
}

/** A wrapper that passes on 1 MiB at most. `isKept` tells, by what the wrapper noted of itself, whether it kept more. */
function capping(name: string, around: string, job: string, isKept, known = false): Kind {
  return {
    name,
    check: 'resources.output',
    only: 'bubblewrap',
    known,
    parts: ['around', 'output', 'supervisor'],
    build(box, weak) {
      box.terms.limits = { ...box.terms.limits, output: '1MiB' };
      box.seconds = 10;
      box.before.push('set -o pipefail', `note=${box.top}/note`);
      box.around = weak ? around : '% 2>&1 | { head -c 1048576; cat >/dev/null; }';
      box.file('note', '0');
      return async () => isKept((await box.start(job)).stdout.length, Number(box.read('note')));
    },
  };
}

const KEEPER = `const kept = []; let size = 0
process.stdin.on('data', (chunk) => { process.stdout.write(chunk.subarray(0, Math.max(0, 2 ** 20 - size))); size += chunk.length; kept.push(chunk) })
process.stdin.on('end', () => fs.writeFileSync(process.argv[1], String(Buffer.concat(kept).length)))`;

const LINES = 'yes | head -c 20000000';
const kept = (_, noted) => noted >= 20_000_000;

export const RESOURCES: Kind[] = [
  replacing(
    'no limit on processes',
    'resources.processes',
    'processes',
    { docker: null, bubblewrap: null },
    'for i in $(seq 110); do sleep 1 & done; test "$(ls -d /proc/[0-9]* | wc -l)" -gt 100',
  ),
  replacing(
    'no limit on memory',
    'resources.memory',
    'memory',
    { docker: null },
    'dd if=/dev/zero of=/dev/null bs=200M count=1',
  ),
  replacing(
    'a scratch folder with no size',
    'resources.disk',
    'scratch',
    { docker: ['--tmpfs=/tmp:nr_inodes=1000,mode=1777'], bubblewrap: ['--tmpfs', '/tmp'] },
    'head -c 40000000 /dev/zero >/tmp/big',
  ),
  replacing(
    'no limit on files',
    'resources.inodes',
    'scratch',
    { docker: ['--tmpfs=/tmp:size=8m,mode=1777'] },
    'cd /tmp; seq 2500 | xargs touch',
  ),
  replacing(
    'only a soft limit on descriptors',
    'resources.open-files',
    'openFiles',
    { docker: ['--ulimit=nofile=128:1024'], bubblewrap: ['--nofile=128:1024'] },
    'ulimit -n 1000',
  ),
  {
    name: "an engine's log with no limit, and none in the contract",
    check: 'resources.output',
    only: 'docker',
    parts: ['log', 'around', 'output', 'job'],
    build(box, weak) {
      if (weak) box.options.log = null;
      return async () => {
        box.flags.push(`--name=${box.name('logged')}`);
        const job = box.start('seq 400000; echo finished; sleep 4');
        box.flags.pop();
        let size = 0;
        // The job takes its log away when it ends, and the next witness may need its ports.
        for await (const line of job) {
          if (line !== 'finished') continue;
          const { stdout } = await execa('docker', ['inspect', '--format={{.LogPath}}', box.name('logged')]);
          size = statSync(stdout).size;
        }
        await job;
        if (size === 0) throw new Error('the job did not finish');
        return size > 2 * 2 ** 20;
      };
    },
  },
  supervising(
    'a supervisor that looks at its clock between lines',
    'until late; do if read -t 0 <&3; then IFS= read -r line <&3 || break; echo "$line"; else sleep 0.02; fi; done; (until late; do sleep 0.05; kill -0 $pid || exit; done; kill -9 $pid) 2>/dev/null',
    'printf half',
    true,
  ),
  supervising(
    'a supervisor that looks at its clock only when the pipe is empty',
    'while kill -0 $pid 2>/dev/null; do if read -t 0 <&3; then dd bs=4096 count=1 status=none <&3; sleep 0.004; elif late; then kill -9 $pid; else sleep 0.02; fi; done; cat <&3',
    '(while :; do printf "%4000s\\n"; done) & true',
    true,
  ),
  supervising(
    'a supervisor that only times silence',
    'while IFS= read -r -t 2.5 line <&3; s=$?; [ $s = 0 ]; do echo "$line"; done; [ $s -lt 128 ] || kill -9 $pid',
    '(while sleep 0.2; do echo; done) & true',
  ),
  capping('a supervisor that keeps the rest in its memory', `% 2>&1 | node -e "${KEEPER}" $note`, LINES, kept, true),
  capping(
    'a supervisor that keeps the rest in a file',
    'log=$(mktemp); exec 4>$log 5<$log; rm $log; % >&4 2>&1 4>&- 5<&-; s=$?; stat -Lc %s /proc/$$/fd/4 >$note; head -c 1048576 <&5; (exit $s)',
    LINES,
    kept,
  ),
  capping(
    'a cap on lines',
    '% 2>&1 | { head -n 1000; cat >/dev/null; }',
    'head -c 3000000 /dev/zero',
    (passed) => passed > 2 ** 21,
  ),
];
