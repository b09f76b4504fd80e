// Ways to get the probe into a sandbox that any backend can offer. None loosens the sandbox.
import { readFileSync } from 'node:fs';
import { posix } from 'node:path';
import type { Delivery } from '../backends/backend.ts';
import { binaryPath } from './binary.ts';

/** Where a read-only mount of the probe's folder appears. */
export const PROBE_MOUNT = '/.sandproof';
export const PROBE_IN_INPUT = '.sandproof-probe';

export function atPath(path: string, name: string): Delivery {
  return { name, changes: [], program: () => [path] };
}

export const inInput: Delivery = {
  name: 'a file in the input folder',
  changes: [`added ${PROBE_IN_INPUT} to the input folder`],
  viaInput: true,
  program: (input) => [posix.join(input ?? '', PROBE_IN_INPUT)],
};

export const byDescriptor: Delivery = {
  name: 'an inherited descriptor',
  changes: ['passed the probe as descriptor 3'],
  viaDescriptor: true,
  program: () => ['/proc/self/fd/3'],
};

// One argument holds at most 128 KiB, so the program travels in three. It runs from a descriptor where
// there is a /proc, so that no file of ours is left to count against a limit or to outlive the job.
const UNPACK = [
  'a=$1 b=$2 c=$3; shift 3',
  'for d in /tmp /dev/shm /var/tmp "$HOME" . /dev /; do p=$d/.sandproof-$2',
  'if { printf %s "$a$b$c" | base64 -d >"$p" && chmod 755 "$p" && { "$p"; [ $? = 2 ]; }; } 2>/dev/null; then',
  'if [ -e /proc/self/fd ]; then exec 3<"$p"; rm -f "$p"; exec /proc/self/fd/3 "$@"; fi',
  '"$p" "$@"; s=$?; rm -f "$p"; exit $s; fi; rm -f "$p" 2>/dev/null; done',
  'echo "found no folder in which a program can be written and run" >&2; exit 126',
].join('\n');

export const byShell: Delivery = {
  name: "the sandbox's own shell, from its arguments",
  changes: ['ran the probe through sh, which unpacks it into a writable folder'],
  program: () => {
    const encoded = readFileSync(binaryPath('probe')).toString('base64');
    const third = Math.ceil(encoded.length / 3);
    return ['sh', '-c', UNPACK, 'sh', ...[0, 1, 2].map((part) => encoded.slice(part * third, (part + 1) * third))];
  },
};
