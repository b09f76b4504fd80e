import { posix } from 'node:path';
import { gzipSync } from 'node:zlib';
import { PROBE_IN_INPUT } from '../base/names.ts';
import { NATIVE_PROBE } from '../probe/probe.ts';
import type { Delivery } from './backend.ts';

/** Where a read-only mount of the probe's folder appears. */
export const PROBE_MOUNT = '/.sandproof';

export function atPath(path: string, name: string): Delivery {
  return { name, changes: [], probe: NATIVE_PROBE, program: () => [path] };
}

export const inInput: Delivery = {
  name: 'a file in the input folder',
  changes: [`added ${PROBE_IN_INPUT} to the input folder`],
  probe: NATIVE_PROBE,
  viaInput: true,
  program: (input) => [posix.join(input ?? '', PROBE_IN_INPUT)],
};

export const byDescriptor: Delivery = {
  name: 'an inherited descriptor',
  changes: ['passed the probe as descriptor 3'],
  probe: NATIVE_PROBE,
  viaDescriptor: true,
  program: () => ['/proc/self/fd/3'],
};

// One argument holds at most 128 KiB, so the program travels in three. It runs from a descriptor where
// there is a /proc, so that no file of ours is left to count against a limit or to outlive the job.
const unpack = (decode: string): string =>
  [
    'a=$1 b=$2 c=$3 n=; shift 3',
    'for d in /tmp /dev/shm /var/tmp "$HOME" . /dev /; do p=$d/.sandproof-$2',
    `if { printf %s "$a$b$c" | ${decode} >"$p" && chmod 755 "$p" && { "$p"; [ $? = 2 ]; }; } 2>/dev/null; then`,
    'if [ -e /proc/self/fd ]; then exec 3<"$p"; rm -f "$p"; exec /proc/self/fd/3 "$@"; fi',
    '"$p" "$@"; s=$?; rm -f "$p"; exit $s; fi; [ -s "$p" ] && n="$n $d"; rm -f "$p" 2>/dev/null; done',
    'command -v base64 >/dev/null || { echo "base64: not found" >&2; exit 127; }',
    '[ "$n" ] && { echo "cannot run a program in$n;" >&2; exit 126; }',
    'echo "found no folder in which a program can be written and run" >&2; exit 126',
  ].join('\n');

function throughShell(name: string, decode: string, pack: (bytes: Buffer) => Buffer): Delivery {
  let encoded: string | undefined;
  return {
    name,
    changes: ['ran the probe through sh, which unpacks it into a writable folder'],
    probe: NATIVE_PROBE,
    program: () => {
      encoded ??= pack(NATIVE_PROBE.program()).toString('base64');
      return ['sh', '-c', unpack(decode), 'sh', ...(encoded.match(/.{1,50000}/g) ?? []), '', ''].slice(0, 7);
    },
  };
}

export const byShell = throughShell("the sandbox's own shell, from its arguments", 'base64 -d', (bytes) => bytes);

/** For a launcher that may join all the words into one. Packed, the program leaves room for any plan. */
export const byShellInOneWord: Delivery[] = [
  throughShell("the sandbox's own shell and gzip, from its arguments", 'base64 -d | gzip -d', gzipSync),
  byShell,
];
