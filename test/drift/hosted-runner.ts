// Refuses user namespaces to one process and its children, by a seccomp filter.
import { join } from 'node:path';
import { scratchFolder } from '../support/sandproof.ts';

const CALLS = { x64: { clone: 56, unshare: 272 }, arm64: { clone: 220, unshare: 97 } };
const CLONE3 = 435;
const CLONE_NEWUSER = 0x10000000;
const [LOAD, IF_EQUAL, IF_SET, RETURN] = [0x20, 0x15, 0x45, 0x06];
const [ALLOW, EPERM, ENOSYS] = [0x7fff0000, 0x50001, 0x50026];

/** Words to put before a command. */
export function withoutUserNamespaces() {
  const { clone, unshare } = CALLS[process.arch];
  const program = [
    [LOAD, 0, 0, 0],
    // Its flags are out of a filter's sight. The C library falls back on clone.
    [IF_EQUAL, 0, 1, CLONE3],
    [RETURN, 0, 0, ENOSYS],
    [IF_EQUAL, 1, 0, clone],
    [IF_EQUAL, 0, 3, unshare],
    [LOAD, 0, 0, 16],
    [IF_SET, 0, 1, CLONE_NEWUSER],
    [RETURN, 0, 0, EPERM],
    [RETURN, 0, 0, ALLOW],
  ];
  const words = program.flatMap(([code, yes, no, value]) => [code | (yes << 16) | (no << 24), value]);
  const filter = join(scratchFolder({ filter: new Uint32Array(words) }), 'filter');
  return ['sh', '-c', 'exec bwrap --dev-bind / / --seccomp 9 "$@" 9<"$0"', filter];
}
