// The programs whose options are understood, so that their values can be stored as they are.

import { basename } from 'node:path';

/** A `setting` is no secret unless its name or shape says so. `text` is free, and an `unknown` word may be anything. */
export type Reading = 'setting' | 'text' | 'unknown';

interface Program {
  /** One of these must come before its options count. */
  actions?: RegExp;
  /** How many words follow each option as its settings. Any other option is not understood. */
  takes: [RegExp, number][];
  texts?: RegExp;
  /** How many words after the options are its own, such as an image. */
  operands: number;
}

const options = (names: string): RegExp => new RegExp(`^--?(${names.trim().split(/\s+/).join('|')})$`);

export const BUBBLEWRAP_TAKES: Program['takes'] = [
  [/^--overlay$/, 3],
  [/^--((ro-|dev-)?bind(-try|-fd|-data)?|file|symlink|chmod|setenv)$/, 2],
  [/^--(args|argv0|userns2?|pidns|uid|gid|hostname|chdir|unsetenv|lock-file|[a-z-]+-fd|remount-ro)$/, 1],
  [/^--((exec|file)-label|proc|dev|tmpfs|mqueue|dir|seccomp|cap-(add|drop)|perms|size)$/, 1],
  [/^--(overlay-src|tmp-overlay|ro-overlay)$/, 1],
];

const ENGINE: Program = {
  actions: /^(run|exec|create)$/,
  takes: [
    [
      options('[ditPqT]+ rm read-only(-tmpfs)? init privileged tty interactive detach quiet no-[\\w-]+ rootfs replace'),
      0,
    ],
    [
      options(`[acfhmpuvwH] [ditPq]*e add-host attach blkio-[a-z-]+ cap-(add|drop) cgroup[a-z-]* cidfile context cpu[a-z-]*
        device[a-z-]* dns[a-z-]* domainname env env-file expose file [ug]idmap gpus group-add host hostname ip6? ipc
        log-driver mac-address memory[a-z-]* mount name net[a-z-]* oom-score-adj pid pids-limit platform pod profile
        project-[a-z]+ publish pull restart root runroot runtime security-opt shm-size stop-[a-z]+ storage-driver sysctl
        timeout tmpfs ulimit user userns uts volume volume-driver volumes-from workdir`),
      1,
    ],
  ],
  texts: options('l label annotation log-opt storage-opt entrypoint'),
  operands: 1,
};

export const PROGRAMS = new Map<string, Program>([
  ...['docker', 'podman', 'nerdctl', 'docker-compose'].map((name): [string, Program] => [name, ENGINE]),
  [
    'bwrap',
    {
      takes: [...BUBBLEWRAP_TAKES, [options('(un)?share-[a-z-]+ clearenv new-session die-with-parent'), 0]],
      operands: 0,
    },
  ],
  [
    'firejail',
    {
      takes: [
        [
          options(
            '(no)?(black|white)list caps[a-z.]* cpu dns hostname ip6? name net[a-z6]* private[a-z-]* profile protocol read-(only|write) rlimit-[a-z]+ seccomp[a-z.-]* timeout tmpfs',
          ),
          0,
        ],
      ],
      operands: 0,
    },
  ],
  [
    'kubectl',
    {
      actions: /^(apply|create|exec|get|run)$/,
      takes: [[options('[cfn] cluster container context filename image kubeconfig namespace'), 1]],
      operands: 1,
    },
  ],
]);

/** One reading for the option, and one for each word that it takes. */
function readOption({ actions, takes, texts }: Program, word: string, next: string | undefined): Reading[] {
  const [, name = word, joined] = /^(--[^=]+)(=)?/.exec(word) ?? [];
  const whole = takes.find(([pattern]) => pattern.test(name))?.[1];
  // As in -m512m.
  const isSetting = whole !== undefined || takes.some(([pattern, count]) => count && pattern.test(name.slice(0, 2)));
  const other = isSetting || texts?.test(name) ? 'text' : 'unknown';
  const reading = isSetting && !/volume-opt=/.test(word + next) ? 'setting' : other;
  const mayTake = actions && !isSetting && !next?.startsWith('-');
  return Array<Reading>(1 + (joined ? 0 : (whole ?? Number(Boolean(mayTake))))).fill(reading);
}

/** Adds the readings of the words that belong to the program, whose own name has just been read. */
function readProgram(program: Program, words: string[], readings: Reading[]): void {
  const { actions, operands } = program;
  const start = readings.length;
  let acting = !actions;
  let left = operands;
  for (let word = words[start]; word !== undefined && word !== '--'; word = words[readings.length]) {
    if (/^-./.test(word)) {
      readings.push(...readOption(program, word, words[readings.length + 1]));
    } else if (!acting && (actions?.test(word) || /^(container|compose)$/.test(word))) {
      acting = Boolean(actions?.test(word));
      readings.push('setting');
    } else {
      if (acting && left-- > 0) readings.push('setting');
      if (!acting || left <= 0) break;
    }
  }
  if (!acting) readings.fill('unknown', start);
}

/** One for each word. */
export function readingsOf(words: string[]): Reading[] {
  const readings: Reading[] = [];
  while (readings.length < words.length) {
    const program = PROGRAMS.get(basename(words[readings.length] ?? ''));
    readings.push('unknown');
    if (program) readProgram(program, words, readings);
  }
  return readings;
}
